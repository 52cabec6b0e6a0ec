import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, onTestFinished } from "vitest";
import { hasEnded } from "../../lib/kernel/process";
import { lacks, privateEngine, TEST_IMAGE } from "../lab/engines";
import { executionThat, finished, sandboxOf } from "../lab/looking";
import { executionOf } from "../lab/observing";
import { startServer } from "../lab/server";

const CRASH_ON_SIGNAL = `import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1]); print("ready")
signal.sigtimedwait([signal.SIGUSR1], 100); print("last words"); exit(1)`;

// An engine stamps a line when it reads it, which on a busy host is after the exit that the line explains.
it.skipIf(lacks("lab"))("gives a crash the lines that the engine read after it, and the next run none", async () => {
  const engine = await privateEngine();
  const server = await startServer({ engines: { engine }, config: 'keepOutput: [{match: {name: "crasher"}}]' });
  onTestFinished(() => server.stop().then(() => engine.down()));
  const id = await engine.run("--name", "crasher", TEST_IMAGE, "python3", "-uc", CRASH_ON_SIGNAL);

  const crashUnread = async () => {
    const executionId = executionOf(await sandboxOf(server, id));
    await executionThat(server, executionId, ({ stdout }) => stdout.includes("ready"));
    const pid = Number(await engine.docker("inspect", "--format", "{{.State.Pid}}", id));
    expect(pid).toBeGreaterThan(1);
    process.kill(engine.pid, "SIGSTOP");
    try {
      process.kill(pid, "SIGUSR1");
      await expect.poll(() => hasEnded(pid)).toBe(true);
      await sleep(200);
    } finally {
      process.kill(engine.pid, "SIGCONT");
    }
    return finished(server, executionId);
  };
  const first = await crashUnread();
  await engine.docker("start", id);
  const second = await crashUnread();

  expect([first.stdout, second.stdout]).toEqual(["ready\nlast words\n", "ready\nlast words\n"]);
  const lastLineOn = async ({ client }: typeof server) =>
    (await client.listServices())
      .flatMap(({ attention }) => attention)
      .find(({ kind }) => kind === "down")
      ?.lastLines.at(-1);
  await expect.poll(() => lastLineOn(server), { message: "seen as it happened" }).toBe("last words");

  const later = await startServer({ engines: { engine } });
  onTestFinished(async () => void (await later.stop()));
  await expect.poll(() => lastLineOn(later), { message: "found afterwards" }).toBe("last words");
});
