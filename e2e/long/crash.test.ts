import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterEach, beforeAll, expect, it } from "vitest";
import type { Execution } from "../../lib/contract";
import { OWNER_LABEL } from "../../lib/monitor/session";
import { sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { damageIn, ownContainers, startSleeper } from "../lab/inspect-server";
import { startServer, type LabServer } from "../lab/server";

const KILLS = 20;
const CLIENTS = 2;

let ok: LabEngine;
let server: LabServer;
beforeAll(async () => {
  ok = await sharedEngine("ok");
});
afterEach(async () => void (await server.stop()));

const shell = (code: string, wait = true) => server.client.run({ language: "shell", code, wait });

it("loses no answer and leaves no container when killed under load, twenty times", async () => {
  const bystanders = await Promise.all([
    ok.run(TEST_IMAGE, "sleep", "600"),
    ok.run(
      "--label",
      `${OWNER_LABEL}=another-instance`,
      "--name",
      `limitproof-${randomUUID()}`,
      TEST_IMAGE,
      "sleep",
      "600",
    ),
  ]);
  const states = () => ok.docker("inspect", "--format", "{{json .State}}", ...bystanders);
  const untouched = await states();
  const answered: Execution[] = [];
  const accepted: string[] = [];

  const keepBusy = async (onAnswer: () => void) => {
    try {
      for (;;) {
        answered.push(await shell(`echo ${randomUUID()} | tee proof`));
        onAnswer();
      }
    } catch (error) {
      expect(error).toMatchObject({ code: "unreachable" });
    }
  };

  let dataDir: string | undefined;
  for (const [round, delayMs] of fc.sample(fc.noBias(fc.nat(400)), { seed: 20, numRuns: KILLS }).entries()) {
    server = await startServer({ engines: { ok }, dataDir, config: "pool: {size: 1}" });
    dataDir = server.dataDir;
    accepted.push((await shell("sleep 25", false)).id);
    let load: Promise<unknown> | undefined;
    const firstAnswer = new Promise<void>((resolve) => {
      load = Promise.all(Array.from({ length: CLIENTS }, () => keepBusy(resolve)));
    });
    // Half of the kills come while sandboxes are being made, and half among answers, however slow this machine is.
    if (round % 2 === 1) await Promise.race([firstAnswer, load]);
    await sleep(round % 2 === 1 ? delayMs / 8 : delayMs);
    await server.stop("SIGKILL");
    await load;
  }

  server = await startServer({ engines: { ok }, dataDir });
  expect(answered.length).toBeGreaterThanOrEqual(KILLS / 2);
  for (const answer of answered) {
    expect(answer).toMatchObject({ outcome: "exited", stdout: `${answer.request.code!.split(" ")[1]}\n` });
    expect(await server.client.getExecution(answer.id)).toEqual(answer);
    expect(Buffer.from(await server.client.getArtifact(answer.id, "proof")).toString()).toBe(answer.stdout);
  }
  for (const id of accepted) expect((await server.client.getExecution(id)).outcome).toBe("interrupted");
  const { items } = await server.client.listExecutions({ kind: "managed", limit: 200 });
  expect(new Set(items.map(({ outcome }) => outcome))).toEqual(new Set(["exited", "interrupted"]));

  await expect.poll(() => ownContainers(ok, server)).toEqual([]);
  expect(await states()).toBe(untouched);
  const observed = await server.client.listExecutions({ kind: "observed", state: "running", limit: 200 });
  expect(observed.items.filter(({ containerId }) => bystanders.includes(containerId!))).toHaveLength(2);
  expect(await damageIn(dataDir!)).toEqual([]);
}, 600_000);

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
