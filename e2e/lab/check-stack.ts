import { randomUUID } from "node:crypto";
import { expect, onTestFinished } from "vitest";
import type { Client } from "../../lib/client";
import { MIB, type LimitName, type Sandbox } from "../../lib/contract";
import { TEST_IMAGE } from "./engines";
import { eventually, verdictOf } from "./looking";
import type { Stack } from "./stacks";

/** A container is renamed into this expectation for the second half of its check. */
export const STACKS_CONFIG = `expectations:
  - { match: { name: "strict-*" }, profile: strict }`;

export interface StackHost {
  client: Client;
  /** Runs the Docker CLI, and returns its stdout. */
  docker(...args: string[]): Promise<string>;
  socket: string;
  dataFolder: string;
}

const becomeUser = "import os; os.setgid(999); os.setuid(999); os.execvp('sleep', ['sleep', '900'])";
const COMMANDS = {
  itself: ["python3", "-S", "-c", becomeUser],
  workers: ["sh", "-c", `python3 -S -c "${becomeUser}" & wait`],
};

/** Prints what a process finds inside, by trying and by reading, with none of limitproof's own code. */
const PROBE = `import errno, os, resource, _socket
def read(*paths):
    for path in paths:
        try: return open('/sys/fs/cgroup/' + path).read().split()
        except OSError: pass
def amount(words):
    return 'null' if not words or words[0] in ('max', '-1') or int(words[0]) > 2**60 else words[0]
status = dict(line.split(':\t', 1) for line in open('/proc/self/status').read().splitlines() if ':\t' in line)
quota = read('cpu.max') or (read('cpu/cpu.cfs_quota_us') or []) + (read('cpu/cpu.cfs_period_us') or [])
def size(path): stats = os.statvfs(path); return stats.f_blocks * stats.f_frsize
mounts = [line.split() for line in open('/proc/self/mounts')]
scratch = [size(m[1]) for m in mounts if m[2] == 'tmpfs' and m[3].startswith('rw') and os.path.isdir(m[1])
    and m[1] != '/dev' and not m[1].startswith(('/proc', '/sys', '/rootfs', '/host')) and not (m[1] == '/dev/shm' and size(m[1]) <= 2**26)]
def engine():
    try: client = _socket.socket(_socket.AF_UNIX); client.connect('/var/run/docker.sock'); return True
    except OSError: return False
print('{"cpu": %s, "memory": %s, "pids": %s, "scratch": %s, "capabilities": %d' % (
    'null' if amount(quota) == 'null' else int(quota[0]) / int(quota[1]),
    amount(read('memory.max', 'memory/memory.limit_in_bytes')), amount(read('pids.max', 'pids/pids.max')),
    scratch, bin(int(status['CapBnd'], 16)).count('1')), end='')
print(', "openFiles": %d' % resource.getrlimit(resource.RLIMIT_NOFILE)[1], end='')
for name, fact in dict(readOnlyRoot=os.statvfs('/').f_flag & os.ST_RDONLY, user=os.getuid(), engine=engine(),
    noNewPrivileges=int(status['NoNewPrivs']), seccomp=int(status['Seccomp']), network=len(_socket.if_nameindex()) == 1).items():
    print(', "%s": %s' % (name, 'true' if fact else 'false'), end='')
print('}')`;

const SWITCHES = ["readOnlyRoot", "user", "noNewPrivileges", "seccomp", "network"] as const;
type Probed = Record<"cpu" | "memory" | "pids" | "openFiles", number | null> &
  Record<(typeof SWITCHES)[number] | "engine", boolean> & { scratch: number[]; capabilities: number };

/** Whether a container that the probe saw like this is as tight as the `strict` profile, limit by limit. */
function meetsStrict(probed: Probed, stack: Stack): Partial<Record<LimitName, boolean>> {
  return {
    ...Object.fromEntries(SWITCHES.map((name) => [name, probed[name]])),
    cpu: (probed.cpu ?? Infinity) <= 0.5,
    memory: (probed.memory ?? Infinity) <= 256 * MIB,
    pids: (probed.pids ?? Infinity) <= 64,
    tmpfs: probed.scratch.length > 0 && Math.max(...probed.scratch) <= 16 * MIB,
    capabilities: probed.capabilities === 0,
    hostAccess: stack.reaches === undefined,
  };
}

/** Starts a container with a stack's settings, and holds its verdicts against a probe: alone, then under `strict`. */
export async function checkStack(stack: Stack, { client, docker, socket, dataFolder }: StackHost): Promise<void> {
  const flags = stack.flags.split(" ").map((word) => word.replace("SOCKET", socket).replace("DATA", dataFolder));
  const id = await docker(
    "run",
    "--detach",
    ...flags,
    TEST_IMAGE,
    ...(stack.drops ? COMMANDS[stack.drops] : ["sleep", "900"]),
  );
  onTestFinished(async () => void (await docker("rm", "--force", "--volumes", id)));
  const seen = (ready: (sandbox: Sandbox) => boolean) =>
    eventually(async () => (await client.listSandboxes()).find((each) => each.containerId === id && ready(each)));
  const probed = JSON.parse(await docker("exec", id, "python3", "-S", "-c", PROBE)) as Probed;

  const alone = await seen(() => true);
  const defaults = [probed.seccomp && "seccomp", !stack.reaches && "hostAccess"].filter(Boolean);
  const statuses = Object.fromEntries(alone.verdicts.map(({ limit, status }) => [limit, status]));
  const wanted = alone.verdicts.map(({ limit }) => [
    limit,
    [...stack.asks, ...defaults].includes(limit) ? "enforced" : "not-set",
  ]);
  expect([statuses, alone.flagged]).toEqual([Object.fromEntries(wanted), false]);
  for (const name of stack.asks) {
    const { effective } = verdictOf(alone, name);
    const value = effective.kind === "value" && effective.value;
    if (name === "cpu" || name === "memory" || name === "pids" || name === "openFiles")
      expect(value, name).toBe(probed[name]);
    else if (name === "tmpfs") expect(probed.scratch).toContain(value);
    else if (name === "capabilities") expect(value).toHaveLength(probed.capabilities);
    else if (name !== "swap" && name !== "logs") expect(probed[name as "user"], name).toBe(true);
  }
  expect(verdictOf(alone, "hostAccess").summary).toContain(
    probed.engine ? "socket" : (stack.reaches ?? "It has no socket"),
  );

  await docker("rename", id, `strict-${randomUUID()}`);
  const expected = await seen((sandbox) => verdictOf(sandbox, "cpu").expected !== null);
  const meets = meetsStrict(probed, stack);
  const passed = Object.keys(meets).map((name) => [name, verdictOf(expected, name as LimitName).status === "enforced"]);
  expect(Object.fromEntries(passed)).toEqual(meets);
}
