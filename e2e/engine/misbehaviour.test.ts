import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { MIB, type ExecutionRequest } from "../../lib/contract";
import { sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { containersOf, finished, startRunning, verdictOf } from "../lab/looking";
import { startServer, type LabServer } from "../lab/server";

let engine: LabEngine;
let server: LabServer;
const run = (code: string, more: ExecutionRequest = {}) => server.client.run({ image: TEST_IMAGE, code, ...more });

const SMALL = { limits: { memory: "32m", tmpfs: "64m" } };
const HOG = "held = [b'x' * (1 << 20) for _ in range(100)]";
const CHILD_HOG = `import os\nif os.fork() == 0:\n    ${HOG}\n    os._exit(0)\nos.wait()`;
const forkLoop = (child: string) => `import os, time
refused = 0
for _ in range(100):
    try:
        if os.fork() == 0:
            ${child}
            os._exit(0)
    except BlockingIOError: refused += 1
print(refused)`;

beforeAll(async () => {
  engine = await sharedEngine("ok");
  server = await startServer({ engines: { engine } });
});
afterAll(() => server.stop());

describe("memory", () => {
  it("a hog is oom-killed, which is the limit working", async () => {
    const execution = await run(HOG, SMALL);
    expect(execution).toMatchObject({
      outcome: "oom-killed",
      exitCode: 137,
      signal: "SIGKILL",
      assurance: "held",
      flagged: false,
    });
    expect(execution.summary).toMatch(/^Killed after .* at its 32 MiB memory limit$/);
    expect(execution.usage.oomKills).toBe(1);
    expect(execution.usage.peakMemoryBytes).toBeGreaterThan(30 * MIB);
  });

  it("the same hog lives when the limit is lifted", async () => {
    const execution = await run(HOG, { limits: { memory: null } });
    expect([execution.outcome, verdictOf(execution, "memory").status]).toEqual(["exited", "not-set"]);
  });

  it("a program that exits 137 by itself has exited", async () => {
    expect(await run("exit(137)")).toMatchObject({ outcome: "exited", exitCode: 137, usage: { oomKills: 0 } });
  });

  it("a parent that outlives its killed child has exited", async () => {
    expect(await run(CHILD_HOG, SMALL)).toMatchObject({ outcome: "exited", exitCode: 0, usage: { oomKills: 1 } });
  });

  it("filling shared memory past the limit is an OOM kill, even if it takes the whole sandbox", async () => {
    const execution = await run("exec head -c 60000000 /dev/zero >/dev/shm/big", { ...SMALL, language: "shell" });
    expect(execution).toMatchObject({ outcome: "oom-killed", assurance: "held" });
  });

  it("empty files run out before memory does", async () => {
    const { outcome, stderr } = await run("for n in range(100_000): open(f'/dev/shm/{n}', 'w').close()");
    expect([outcome, stderr]).toEqual(["exited", expect.stringContaining("No space left")]);
  });
});

describe("processes", () => {
  it.each([
    ["sleep", "time.sleep(20)"],
    ["spin", "time.sleep(0.5); [0 for _ in iter(lambda: time.process_time() > 0.3, True) if False]"],
  ])("a fork loop whose children %s shows its refused forks", async (_name, child) => {
    const execution = await run(forkLoop(child));
    expect(execution).toMatchObject({
      outcome: "exited",
      exitCode: 0,
      stdout: "38\n",
      assurance: "held",
      usage: { forksRefused: 38 },
    });
    const { items } = await server.client.listEvents(execution.id);
    expect(items.map(({ type }) => type)).toContain("forks-refused");
  });

  it("the same loop is refused nothing when the limit is lifted", async () => {
    const execution = await run(forkLoop("time.sleep(20)"), { limits: { pids: null } });
    expect([execution.stdout, execution.usage.forksRefused]).toEqual(["0\n", 0]);
  });

  it("orphans are reaped", async () => {
    const code = "i=0; while [ $((i+=1)) -le 200 ]; do (true &); done; echo done";
    expect(await run(code, { language: "shell" })).toMatchObject({ stdout: "done\n", usage: { forksRefused: 0 } });
  });

  it.each([
    ["leaves a child on its stdout", "import subprocess\nsubprocess.Popen(['sleep', '60'])\nexit(4)"],
    ["closes its output and goes on", "import os, time\nos.close(1); os.close(2)\ntime.sleep(0.3)\nos._exit(4)"],
    [
      "signals everything",
      "import os\nfor n in range(1, 32): os.kill(1, n)\ntry: os.kill(-1, 9)\nexcept OSError: pass\nexit(4)",
    ],
    ["tries to speak for the holder", "try: open('/proc/1/fd/1', 'w')\nexcept PermissionError: exit(4)"],
  ])("a program that %s gets its true exit", async (_name, code) => {
    expect(await run(code)).toMatchObject({
      outcome: "exited",
      exitCode: 4,
      assurance: "held",
      artifactsOmitted: null,
    });
  });
});

describe("output", () => {
  it.each([
    ["a flood", "import os\nfor _ in range(200): os.write(1, b'x' * (1 << 20))"],
    ["a print loop", "for _ in range(100_000): print('x' * 99)"],
  ])("%s is capped and says so", async (_name, code) => {
    const { outcome, truncated, stdout, summary } = await run(code);
    expect([outcome, truncated, stdout.length, summary]).toEqual([
      "output-limit",
      true,
      MIB,
      expect.stringContaining("1 MiB output limit"),
    ]);
  });

  it("thousands of one-byte writes lose nothing, and make few events", async () => {
    const { id, stdout, stderr, truncated } = await run(
      "import os\nfor n in range(20_000): os.write(1 + n % 2, b'x')\nprint('end')",
    );
    expect([stdout, stderr, truncated]).toEqual([`${"x".repeat(10_000)}end\n`, "x".repeat(10_000), false]);
    expect((await server.client.listEvents(id)).items.length).toBeLessThan(5000);
  });

  it("a reader that stalls holds nothing up, and then gets the tail", async () => {
    const { id } = await run("print('x' * 1_000_000 + 'tail')", { wait: false });
    const stalled = await server.fetch(`/api/v1/executions/${id}/stream`);
    expect(await finished(server, id)).toMatchObject({ outcome: "exited", truncated: false });
    expect(await stalled.text()).toContain("xtail\\n");
  });
});

describe("stopping", () => {
  it("a program that hangs is timed out, with what it printed, and its container is gone", async () => {
    const execution = await run("import time\nprint('before')\ntime.sleep(60)", { timeoutMs: 2000 });
    expect(execution).toMatchObject({
      outcome: "timed-out",
      stdout: "before\n",
      summary: "Stopped at its 2 s time limit",
    });
    expect(await containersOf(server, engine)).not.toContain(execution.containerId);
  });

  it("a program that starves the holder is still stopped", async () => {
    const code = `import os, time\nos.setpriority(os.PRIO_PROCESS, 1, 19)\nend = time.time() + 20
for _ in range(40):
    if os.fork() == 0: break
while time.time() < end: pass`;
    const execution = await run(code, { timeoutMs: 1000 });
    expect(execution).toMatchObject({ outcome: "timed-out", assurance: "held" });
    expect(await containersOf(server, engine)).not.toContain(execution.containerId);
  });

  it("a sandbox that is removed through the engine was killed", async () => {
    const { id, containerId } = await startRunning(server, { image: TEST_IMAGE, command: ["sleep", "25"] });
    await engine.docker("kill", containerId!);
    expect(await finished(server, id)).toMatchObject({
      outcome: "killed",
      cause: { code: "sandbox-removed" },
      flagged: false,
    });
  });

  it("leaves no container, and nothing in the log", async () => {
    expect(await server.stop()).toBe(0);
    expect(await containersOf(server, engine)).toEqual([]);
    expect(server.log()).not.toMatch(/"level":"(warn|error)"/);
  });
});
