import { readFileSync } from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { readProcessState } from "../../lib/kernel/process";
import { lacks, sharedEngine, TEST_IMAGE } from "../lab/engines";
import { finished, sandboxOf, verdictOf } from "../lab/looking";
import { startServer } from "../lab/server";

async function container(...command: string[]) {
  const engine = await sharedEngine("ok");
  const id = await engine.run("--cpus", "0.5", TEST_IMAGE, ...command);
  return { engine, id, pid: Number(await engine.docker("inspect", "--format", "{{.State.Pid}}", id)) };
}

async function firstSeenExiting({ engine, id, pid }: Awaited<ReturnType<typeof container>>) {
  await expect.poll(() => readProcessState(pid)?.exiting).toBe(true);
  const server = await startServer({ engines: { engine } });
  onTestFinished(async () => void (await server.stop()));
  return { server, sandbox: await sandboxOf(server, id) };
}

it.skipIf(lacks("lab"))("says that a container ended, while its engine has yet to hear of it", async () => {
  const started = await container("sleep", "120");
  // The shim reports the exit. Pausing it holds open a moment that is otherwise a few milliseconds long.
  const shim = Number(/^PPid:\s+(\d+)/m.exec(readFileSync(`/proc/${started.pid}/status`, "utf8"))![1]);
  expect(readFileSync(`/proc/${shim}/cmdline`, "utf8")).toContain(started.id);
  process.kill(shim, "SIGSTOP");
  process.kill(started.pid, "SIGKILL");
  const { server, sandbox } = await firstSeenExiting(started).finally(() => process.kill(shim, "SIGCONT"));

  const execution = await finished(server, sandbox.activeExecutionIds[0]!);
  expect(verdictOf(execution, "cpu")).toMatchObject({ status: "unverified", cause: { code: "ended-early" } });
});

it.skipIf(lacks("lab"))("takes that back when the container lives on without its first thread", async () => {
  const code = [
    "import ctypes, threading, time",
    "threading.Thread(target=time.sleep, args=[120]).start()",
    "ctypes.CDLL(None).pthread_exit(None)",
  ];
  const started = await container("python3", "-c", code.join("\n"));
  // The runtime takes such a container for stopped and sends it no signal, so `docker rm --force` stalls or fails.
  onTestFinished(() => void process.kill(started.pid, "SIGKILL"));
  const { server } = await firstSeenExiting(started);

  const sandbox = await sandboxOf(server, started.id, (each) => verdictOf(each, "cpu").cause?.code !== "ended-early");
  expect(verdictOf(sandbox, "cpu")).toMatchObject({ status: "unverified", cause: { code: "other-host" } });
});
