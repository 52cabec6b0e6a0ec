import { beforeAll, describe, expect, it } from "vitest";
import type { Client } from "../../lib/client";
import { PROVABLE_LIMITS, type ExecutionRequest } from "../../lib/contract";
import { startServer } from "../lab/server";
import { bootGuest } from "./boot-guest";
import { NO_POOL, startGuestServer } from "./guest-app";
import { RELOAD, WRITE_DROP_IN } from "./host-changes";
import { ALL_LIMITS, SPIN } from "./loads";
import { cpuPercent, exceptions, observe } from "./probes";
import type { GuestEngine, Vm } from "./vm";
import { untilReachable } from "./waits";

const CONFIG = `${NO_POOL}
profiles:
  gvisor: { runtime: runsc }`;
const DELEGATED = "/sys/fs/cgroup/user.slice/user-1000.slice/user@1000.service/cgroup.controllers";
const UNASKED = { cpuset: "not-set", io: "not-set", openFiles: "not-set" };
const MEMORY_HOG = "held = [b'x' * 2**20 for _ in range(200)]";

type Place = "local" | "remote";
const clients = {} as Record<Place, Client>;
let vm: Vm;

/** The names that discovery gives the guest's engines. */
const nameOf = (engine: GuestEngine) => (engine === "system" ? "default" : engine);

beforeAll(async () => {
  vm = await bootGuest();
  // Only when this file runs alone is there anything left to delegate.
  await vm.run(
    `grep -qw io ${DELEGATED} || { ${WRITE_DROP_IN} && ${RELOAD} && sudo systemctl restart user@1000.service; }`,
  );
  await vm.run("systemctl --user start docker podman.socket");
  const local = await startGuestServer(vm, CONFIG);
  const engines = {
    default: { url: await vm.forwardEngine("system") },
    podman: { url: await vm.forwardEngine("podman") },
  };
  const remote = await startServer({ engines, config: CONFIG, warm: true });
  Object.assign(clients, { local: local.client, remote: remote.client });
  await untilReachable(local.client, "default", "rootless", "podman");
  await untilReachable(remote.client, "default", "podman");
  return () => Promise.all([local.stop(), remote.stop()]);
});

const run = (place: Place, engine: GuestEngine, request: ExecutionRequest) =>
  clients[place].run({ engine: nameOf(engine), timeoutMs: 120_000, ...request });

describe.for([
  ["local", "podman"],
  ["remote", "system"],
  ["remote", "podman"],
] as const)("%s %s", ([place, engine]) => {
  it("runs code with every limit enforced, takes input and returns files", async () => {
    const code = "import sys; open('out.txt', 'w').write(input()); print(6*7); sys.exit(3)";
    const execution = await run(place, engine, {
      code,
      stdin: "hi\n",
      limits: { cpuset: "0", io: { writeBps: "1m" }, openFiles: 256 },
      allowUnenforced: engine === "podman" ? ["openFiles"] : [],
    });
    expect(execution).toMatchObject({ summary: expect.stringMatching(/^Exited 3/), stdout: "42\n", stderr: "" });
    expect(execution.artifacts).toMatchObject([{ path: "out.txt", sizeBytes: 2 }]);
    // The Docker API of rootless Podman 5.4 drops every ulimit, without a word.
    expect(exceptions(execution)).toEqual(engine === "podman" ? { openFiles: "not-enforced" } : {});
    expect(execution.usage.cpuMs).toBeGreaterThan(0);
    const cpuMax = execution.verdicts[0]?.evidence.find(({ key }) => key === "cgroup/cpu.max");
    expect([cpuMax?.raw, cpuMax?.inside]).toEqual(["50000 100000", place === "remote" || undefined]);
  });

  it("kills a memory hog", async () => {
    const execution = await run(place, engine, { code: MEMORY_HOG, limits: { memory: "64m" } });
    expect(execution).toMatchObject({ outcome: "oom-killed", assurance: "held" });
  });

  it("runs snippets in a row, through the pool where there is one, and keeps a REPL's variables and files", async () => {
    for (const number of [1, 2]) {
      const execution = await run(place, engine, { code: `print(${number})`, limits: { pids: 50 } });
      expect(execution).toMatchObject({ stdout: `${number}\n`, stderr: "", assurance: "held" });
    }
    const inRepl = { repl: engine, workspace: engine };
    await run(place, engine, { ...inRepl, code: "kept = 6; open('note', 'w').write('7')" });
    const step = await run(place, engine, { ...inRepl, code: "print(kept * int(open('note').read()))" });
    expect(step).toMatchObject({ stdout: "42\n", assurance: "held" });
    await clients[place].deleteRepl(engine);
  });

  it("stops a program whose limit is taken away", async () => {
    const client = clients[place];
    const { id } = await run(place, engine, { command: "echo started; sleep 100", wait: false });
    await expect.poll(async () => (await client.getExecution(id)).stdout).toBe("started\n");
    await liftCpuLimit((await client.getExecution(id)).containerId!);
    await expect.poll(async () => (await client.getExecution(id)).outcome).toBe("limit-lost");
  });

  it("reads someone else's container at half a core, throttles it, flags a lost limit, and stops it", async () => {
    const client = clients[place];
    const { id, containerId, activeExecutionIds } = await observe(
      vm,
      client,
      engine,
      `${ALL_LIMITS} --stop-timeout 0 ${SPIN}`,
    );
    expect(Math.abs((await cpuPercent(client, activeExecutionIds[0]!)) - 52)).toBeLessThan(8);
    const verify = () => (place === "remote" ? client.verifySandbox(id) : client.getSandbox(id));
    if (place === "remote") {
      const verdicts = (await client.getSandbox(id)).verdicts.filter(({ status }) => status === "enforced");
      const fromStats = engine === "podman" ? [] : ["memory", "pids"];
      expect(verdicts.map(({ limit }) => limit)).toEqual([...fromStats, "logs"]);
    }
    expect(exceptions(await verify())).toEqual({ io: "not-set", openFiles: "not-set" });

    await client.throttleSandbox(id, { limits: { cpu: 0.25, memory: "128m", pids: 32 } });
    const held = await vm.run(`cd ${cgroupOf(containerId)} && cat cpu.max memory.max pids.max`);
    expect.soft(held.split("\n")).toEqual(["25000 100000", "134217728", "32"]);
    expect.soft(exceptions(await verify())).toEqual({ io: "not-set", openFiles: "not-set" });

    await liftCpuLimit(containerId);
    await expect
      .poll(async () => exceptions(await verify()))
      .toEqual({ cpu: "not-enforced", io: "not-set", openFiles: "not-set" });
    await client.stopSandbox(id);
    await expect.poll(async () => (await client.getExecution(activeExecutionIds[0]!)).outcome).toBe("killed");
  });
});

describe.for(["rootless", "podman"] as const)("proofs on %s", (engine) => {
  // Emulated, the CPU load's start takes so long that its share lands at the edge of what the proof allows.
  const limits = PROVABLE_LIMITS.filter((limit) => limit !== "cpu");

  it("hold under load, each against its control", async () => {
    const { proofs } = await clients.local.prove({ engine, limits });
    const results = proofs.map(({ limit, result, cause }) => [limit, result, cause?.message]);
    expect(results).toEqual(limits.map((limit) => [limit, "holds", undefined]));
  });
});

describe("gVisor", () => {
  const OWN_KERNEL = { noNewPrivileges: "not-applicable", seccomp: "not-applicable" };

  it("runs code, with resource limits from the host's cgroup", async () => {
    const execution = await run("local", "system", {
      profile: "gvisor",
      // Emulated and at half a core, gVisor can leave the reader inside without a turn until its evidence lapses.
      limits: { cpu: 2 },
      code: "import os; print(os.uname().release)",
    });
    expect(execution).toMatchObject({
      summary: expect.stringMatching(/^Exited 0/),
      stdout: expect.stringMatching(/^4\./),
    });
    expect(exceptions(execution)).toEqual({ ...UNASKED, ...OWN_KERNEL });
  });

  it("kills a memory hog", async () => {
    const limits = { cpu: 2, memory: "128m" };
    const execution = await run("local", "system", { profile: "gvisor", limits, code: MEMORY_HOG });
    expect(execution, execution.summary).toMatchObject({ outcome: "oom-killed", flagged: false });
  });

  it("dies at the PID limit, which is nobody's kill, and runs the same forks under a higher one", async () => {
    const code = `import os, time
for _ in range(40):
    if os.fork() == 0: time.sleep(100); os._exit(0)
print("forked")`;
    const fork = (pids: number) =>
      run("local", "system", { profile: "gvisor", limits: { cpu: 2, memory: "512m", pids }, code });
    expect(await fork(64)).toMatchObject({ outcome: "error", cause: { code: "runtime-failed" }, flagged: false });
    expect(await fork(256)).toMatchObject({ outcome: "exited", stdout: "forked\n" });
  });

  it("was killed when the engine is told to kill it", async () => {
    const request = { profile: "gvisor", limits: { cpu: 2 }, command: "echo started; sleep 100", wait: false };
    const { id } = await run("local", "system", request);
    const execution = () => clients.local.getExecution(id);
    await expect.poll(async () => (await execution()).stdout).toBe("started\n");
    await vm.docker("system", `kill ${(await execution()).containerId}`);
    await expect.poll(async () => (await execution()).outcome).not.toBeNull();
    expect(await execution()).toMatchObject({ outcome: "killed", cause: { code: "sandbox-removed" } });
  });
});

/** The innermost, as a word for the guest's shell. */
const cgroupOf = (containerId: string) =>
  `$(find /sys/fs/cgroup -type d -path '*${containerId}*' -not -path '*conmon*' | tail -1)`;

/** In the guest's kernel alone: the engine's record stays as it is. */
async function liftCpuLimit(containerId: string): Promise<void> {
  const files = `$(find /sys/fs/cgroup -path '*${containerId}*' -not -path '*conmon*' -name cpu.max)`;
  await vm.run(`echo max | sudo tee ${files}`);
}
