import { afterEach, beforeAll, expect, it } from "vitest";
import { sharedEngine, type LabEngine } from "../lab/engines";
import { ownContainers, startSleeper } from "../lab/inspect-server";
import { startServer, type LabServer } from "../lab/server";

let ok: LabEngine;
let server: LabServer;
beforeAll(async () => {
  ok = await sharedEngine("ok");
});
afterEach(async () => void (await server.stop()));

const shell = (code: string) => server.client.run({ language: "shell", code });

it("ends a running sandbox even if the server never comes back", async () => {
  server = await startServer({ engines: { ok }, config: "pool: {size: 0}" });
  const { id } = await startSleeper(server);
  expect(await ownContainers(ok, server)).toHaveLength(1);
  await server.stop("SIGKILL");
  await expect.poll(() => ownContainers(ok, server)).toEqual([]);

  server = await startServer({ engines: { ok }, dataDir: server.dataDir });
  expect(await server.client.getExecution(id)).toMatchObject({ outcome: "interrupted", stdout: "started\n" });
});

it("drains on SIGTERM: answers every caller, takes no more, removes its sandboxes and exits 0", async () => {
  server = await startServer({ engines: { ok }, warm: true });
  const running = async () => (await server.client.listExecutions({ kind: "managed", state: "running" })).items;
  const long = shell("echo started; sleep 25");
  await expect.poll(running).toHaveLength(1);
  const short = shell("sleep 2; echo done");
  await expect.poll(running).toHaveLength(2);
  const viewer = await server.fetch("/api/v1/events");

  const exited = server.stop("SIGTERM");
  await expect.poll(server.log).toContain('"stopping"');
  await expect(shell("true")).rejects.toMatchObject({ code: "shutting-down", status: 503 });
  expect(await short).toMatchObject({ outcome: "exited", stdout: "done\n" });
  expect(await long).toMatchObject({ outcome: "interrupted", stdout: "started\n" });
  expect(await exited).toBe(0);
  await viewer.text().catch(() => {});
  expect(await ownContainers(ok, server)).toEqual([]);
});
