import { expect, it, onTestFinished } from "vitest";
import { sharedEngine, TEST_IMAGE } from "../lab/engines";
import { sandboxOf } from "../lab/looking";
import { startServer } from "../lab/server";
import { tamperedEngine } from "../lab/tampered-engine";

it("catches up with a start and an end whose events never came, and says that it was not watching", async () => {
  const engine = await sharedEngine("ok");
  const deaf = await tamperedEngine(engine, { withholds: (path) => path.includes("/events") });
  const ending = await engine.run(TEST_IMAGE, "sleep", "120");
  const server = await startServer({ engines: { deaf } });
  onTestFinished(() => server.stop().then(deaf.close));
  const [executionId] = (await sandboxOf(server, ending)).activeExecutionIds;

  await engine.docker("kill", ending);
  const starting = await engine.run("--pids-limit", "16", TEST_IMAGE, "sleep", "120");
  const listed = async () => (await server.client.listSandboxes()).map(({ containerId }) => containerId);
  await expect.poll(listed, { timeout: 90_000 }).toContain(starting);

  expect(await listed()).not.toContain(ending);
  expect(await server.client.getExecution(executionId!)).toMatchObject({ state: "finished", exitCode: 137 });
  const [lateId] = (await sandboxOf(server, starting)).activeExecutionIds;
  expect((await server.client.getExecution(lateId!)).unwatchedMs).toBeGreaterThan(0);
});
