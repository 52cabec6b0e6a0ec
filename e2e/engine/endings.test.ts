import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { MIB, type Sandbox } from "../../lib/contract";
import { cgroupFile } from "../lab/cgroup-file";
import { lacks, TEST_IMAGE } from "../lab/engines";
import { eventually, executionThat, finished, sandboxOf, startRunning, verdictOf } from "../lab/looking";
import { executionOf, observing } from "../lab/observing";
import { startServer } from "../lab/server";

const lab = observing();
const { observe } = lab;
const ended = (sandbox: Sandbox) => finished(lab.server, executionOf(sandbox));
const tell = (sandbox: Sandbox) => lab.engine.docker("kill", "--signal", "USR1", sandbox.containerId);

/** Holds `first` MiB, and on SIGUSR1 takes `more` and exits. */
const holder = (first: number, more: number) => [
  TEST_IMAGE,
  "python3",
  "-c",
  `import signal; signal.pthread_sigmask(signal.SIG_BLOCK, [10]); held = b'x' * (${first} << 20)
signal.sigtimedwait([10], 100); more = b'x' * (${more} << 20)`,
];

/** Starts `holder`, and waits until it is ready for its signal. */
async function holding(flags: string, first: number, more: number) {
  const { containerId } = await observe(flags, ...holder(first, more));
  return sandboxOf(lab.server, containerId, ({ sample }) => (sample?.memoryBytes ?? 0) > first * MIB);
}

describe.skipIf(lacks("lab"))("memory that runs out", () => {
  /** The flag for a new parent cgroup of this size, below the lab engine's own. */
  async function parentOf(mib: number) {
    const own = dirname(dirname(await cgroupFile(lab.engine, await lab.start(""), "memory.stat")));
    const name = `shared-${randomUUID()}`;
    const flag = `--cgroup-parent ${basename(own)}/${name}`;
    await lab.start(flag);
    writeFileSync(join(own, name, "memory.limit_in_bytes"), String(mib * MIB));
    return flag;
  }

  it("at once has no peak below the limit", async () => {
    const sandbox = await holding("--memory 32m --memory-swap 32m", 8, 100);
    await tell(sandbox);
    const { outcome, summary, usage } = await ended(sandbox);
    expect([outcome, summary, usage.oomKills]).toEqual([
      "oom-killed",
      expect.stringContaining("at its 32 MiB memory limit"),
      1,
    ]);
    expect(usage.peakMemoryBytes ?? 32 * MIB).toBeGreaterThan(30 * MIB);
  });

  it("with the OOM killer off is a freeze, and no kill", async () => {
    const sandbox = await holding("--memory 32m --memory-swap 32m --oom-kill-disable", 8, 100);
    expect(verdictOf(sandbox, "memory").cause).toBeNull();
    await tell(sandbox);
    const frozen = await sandboxOf(lab.server, sandbox.containerId, (each) => verdictOf(each, "memory").cause !== null);
    expect(verdictOf(frozen, "memory")).toMatchObject({ status: "enforced", cause: { code: "frozen" } });
    await lab.engine.docker("kill", sandbox.containerId);
    const { outcome, usage } = await ended(sandbox);
    expect([outcome, usage.oomKills ?? 0]).toEqual(["killed", 0]);
  });

  it("under a parent's ceiling is blamed on that, and counts no kill in the neighbour", async () => {
    const flags = `${await parentOf(96)} --memory 80m --memory-swap 80m`;
    const [larger, smaller] = [await holding(flags, 55, 0), await holding(flags, 8, 37)];
    // One read of a parent's files serves its containers for a while, so the first verdict can predate the ceiling.
    const namesParent = (sandbox: Sandbox) => verdictOf(sandbox, "memory").summary.includes("A parent cgroup");
    for (const { containerId } of [larger, smaller]) await sandboxOf(lab.server, containerId, namesParent);
    await tell(smaller);
    expect(await ended(larger)).toMatchObject({
      outcome: "oom-killed",
      summary: expect.stringContaining("96 MiB memory limit that it shares"),
    });
    const neighbour = await ended(smaller);
    expect([neighbour.summary, neighbour.usage.oomKills ?? 0]).toEqual([
      expect.stringMatching(/^Exited 0 after [^,]*$/),
      0,
    ]);
  });
});

describe("an observed container", () => {
  it("does not count the runtime's threads, at its start or in a health check, as its own", async () => {
    const check = ["--health-cmd", "true", "--health-interval", "2s"];
    const [alone, checked] = await Promise.all([
      observe("", TEST_IMAGE, "sleep", "4"),
      observe("", ...check, TEST_IMAGE, "sh", "-c", "sleep 3; for i in $(seq 40); do sleep 0.5 & done; wait; sleep 2"),
    ]);
    expect((await ended(alone)).usage.peakPids).toBe(1);
    expect((await ended(checked)).usage.peakPids).toBeGreaterThan(30);
  });

  it("that keeps restarting has an execution for each run, and none for the waits", async () => {
    const name = `looping-${randomUUID()}`;
    const id = await lab.start(`--restart always --name ${name}`, TEST_IMAGE, "sh", "-c", "sleep 0.2; exit 1");
    const state = () => lab.engine.docker("inspect", "--format", "{{.RestartCount}} {{.State.Restarting}}", id);
    // The sixth wait is 3.2 s, in which a new server finds it listed as running.
    await expect.poll(state).toMatch(/^[6-9] true/);
    await lab.server.stop();
    lab.server = await startServer({ engines: { engine: lab.engine }, dataDir: lab.server.dataDir });
    const runs = async () =>
      (await lab.server.client.listExecutions({ state: "finished" })).items.filter(
        (each) => each.containerName === name,
      );
    const before = (await runs()).length;
    await expect.poll(async () => (await runs()).length).toBeGreaterThan(before);
    const { StartedAt, FinishedAt } = JSON.parse(await lab.engine.docker("inspect", "--format", "{{json .State}}", id));
    const [last, ...earlier] = await runs();
    expect(last).toMatchObject({ exitCode: 1, startedAt: new Date(StartedAt).toISOString() });
    expect(last!.usage.wallMs).toBe(Date.parse(FinishedAt) - Date.parse(StartedAt));
    expect(new Set([last, ...earlier].map((each) => each!.startedAt)).size).toBe(earlier.length + 1);
  });

  it.skipIf(lacks("lab"))("keeps what was verified if it ends just as limitproof comes back", async () => {
    // A main thread that has exited reads as a container in mid-exit, for as long as the other thread lives.
    const code = `import ctypes, signal, threading, time
signal.pthread_sigmask(signal.SIG_BLOCK, [10]); held = b'x' * (8 << 20); signal.sigtimedwait([10], 100)
threading.Thread(target=time.sleep, args=[100]).start(); ctypes.CDLL(None).pthread_exit(0)`;
    const { containerId } = await observe("--memory 64m", TEST_IMAGE, "python3", "-c", code);
    const sandbox = await sandboxOf(lab.server, containerId, ({ sample }) => (sample?.memoryBytes ?? 0) > 8 * MIB);
    await lab.server.stop();
    await tell(sandbox);
    lab.server = await startServer({ engines: { engine: lab.engine }, dataDir: lab.server.dataDir });
    await sandboxOf(lab.server, containerId);
    // `docker kill` can refuse a container whose first thread is a zombie.
    const pid = Number(await lab.engine.docker("inspect", "--format", "{{.State.Pid}}", containerId));
    expect(pid).toBeGreaterThan(1);
    process.kill(pid, "SIGKILL");
    const execution = await ended(sandbox);
    expect([execution.assurance, execution.unwatchedMs > 0]).toEqual(["held", true]);
    expect((await lab.server.client.listEvents(execution.id)).items).toMatchObject([{ data: { code: "not-watched" } }]);
  });
});

describe("a program", () => {
  it("that dies of a signal has it named", async () => {
    const execution = await lab.server.client.run({ image: TEST_IMAGE, code: "import ctypes; ctypes.string_at(0)" });
    expect(execution).toMatchObject({ exitCode: 139, summary: expect.stringContaining("SIGSEGV") });
  });

  it("that prints too much is cut after a whole character", async () => {
    const { outcome, stdout } = await lab.server.client.run({ image: TEST_IMAGE, code: "print('€' * 400000)" });
    expect([outcome, stdout]).toEqual(["output-limit", "€".repeat(Math.floor(MIB / 3))]);
  });

  it("keeps the last totals that were read, marked as partial, if limitproof is killed", async () => {
    const first = await startServer({ engines: { engine: lab.engine } });
    const code = "import time; held = b'x' * (50 << 20); end = time.time() + 25\nwhile time.time() < end: pass";
    const { id, containerId } = await startRunning(first, { image: TEST_IMAGE, code });
    // Reading the execution would store its totals, so the wait is on the live samples.
    await sandboxOf(first, containerId!, ({ sample }) => (sample?.memoryBytes ?? 0) > 50 * MIB);
    await sleep(4000);
    await first.stop("SIGKILL");
    const server = await startServer({ engines: { engine: lab.engine }, dataDir: first.dataDir });
    onTestFinished(async () => void (await server.stop()));
    const { outcome, usage } = await finished(server, id);
    expect([outcome, usage.partial]).toEqual(["interrupted", true]);
    expect(usage.peakMemoryBytes).toBeGreaterThan(50 * MIB);
    expect(usage.cpuMs).toBeGreaterThan(300);
  });
});

it("counts a pause of limitproof's own as unwatched, and does not time out a program that ended in it", async () => {
  const { client } = lab.server;
  const service = await observe("--memory 64m");
  const workspace = randomUUID();
  const long = await startRunning(lab.server, { image: TEST_IMAGE, command: ["sleep", "25"] });
  const brief = await startRunning(lab.server, {
    image: TEST_IMAGE,
    command: "sleep 1.5; echo kept >note",
    workspace,
    timeoutMs: 4000,
  });
  lab.server.process.kill("SIGSTOP");
  await sleep(5000);
  lab.server.process.kill("SIGCONT");

  expect(await finished(lab.server, brief.id)).toMatchObject({
    outcome: "exited",
    exitCode: 0,
    usage: { wallMs: null },
  });
  expect((await client.run({ image: TEST_IMAGE, command: "cat note", workspace })).stdout).toBe("kept\n");
  for (const id of [executionOf(service), long.id]) {
    await executionThat(lab.server, id, ({ unwatchedMs }) => unwatchedMs >= 5000);
  }
  await client.killExecution(long.id);
  const { partlyWatched } = await eventually(() => client.getTotals({ kind: "managed" }));
  expect(partlyWatched).toBe(2);
});
