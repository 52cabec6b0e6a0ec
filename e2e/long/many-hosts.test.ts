import { expect, it, onTestFinished } from "vitest";
import { lacks, privateEngine, sharedEngine, TEST_IMAGE } from "../lab/engines";
import { finished, sandboxOf, startRunning, verdictOf } from "../lab/looking";
import { startServer } from "../lab/server";

/** With a PID namespace of its own, a server cannot read any host, so every engine is as a remote one. */
const UNSHARED = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"];

it.skipIf(lacks("lab"))(
  "of three remote engines, one that hangs or goes away holds up no other's verdicts or runs",
  async () => {
    const [frail, steady, third] = await Promise.all([privateEngine(), sharedEngine("ok"), sharedEngine("unconfined")]);
    const server = await startServer({ engines: { frail, steady, third }, through: UNSHARED });
    onTestFinished(async () => void (await Promise.all([server.stop("SIGKILL"), frail.down()])));
    const { client } = server;
    const reachable = async () => (await client.listEngines()).map((engine) => engine.reachable);
    await expect.poll(reachable).toEqual([true, true, true]);

    const othersCarryOn = async () => {
      const observed = await third.run("--memory", "64m", TEST_IMAGE, "sleep", "60");
      const { id, containerId } = await startRunning(server, { engine: "steady", command: "sleep 25" });
      await steady.docker("update", "--pids-limit", "-1", containerId!);
      expect((await finished(server, id)).outcome).toBe("limit-lost");
      await sandboxOf(server, observed, (sandbox) => verdictOf(sandbox, "memory").status === "enforced");
    };

    process.kill(frail.pid, "SIGSTOP");
    try {
      // More than an engine has slots, so that slots which engines shared would all be taken.
      const stranded = await Promise.all(
        Array.from({ length: 10 }, () => client.run({ command: "true", wait: false })),
      );
      expect((await client.run({ engine: "steady", command: "echo hi" })).stdout).toBe("hi\n");
      // They still wait, so the run above did not have to outwait the hung engine.
      expect((await client.getExecution(stranded[0]!.id)).state).toBe("queued");
      await othersCarryOn();
    } finally {
      process.kill(frail.pid, "SIGCONT");
    }
    await frail.down();
    await expect.poll(reachable).toEqual([false, true, true]);
    await othersCarryOn();
  },
);
