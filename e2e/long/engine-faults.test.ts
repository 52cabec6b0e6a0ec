import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import type { EngineView } from "../../lib/contract";
import { INSTANCE_LABEL, CONNECTION_LABEL } from "../../lib/docker/labels";
import { lacks, privateEngine, sharedEngine, TEST_IMAGE, type PrivateEngine } from "../lab/engines";
import { metric, ownContainers, startSleeper } from "../lab/inspect-server";
import { startServer, type LabServer } from "../lab/server";
import { webhookReceiver } from "../lab/webhook-receiver";

describe.skipIf(lacks("lab"))("an engine that fails mid-run", () => {
  let frail: PrivateEngine;
  let server: LabServer;
  let receiver: Awaited<ReturnType<typeof webhookReceiver>>;
  /** What an open dashboard has been told. */
  let onScreen: EngineView | undefined;
  const leave = new AbortController();

  beforeAll(async () => {
    const [steady] = await Promise.all([sharedEngine("ok"), privateEngine().then((engine) => (frail = engine))]);
    receiver = await webhookReceiver();
    const config = `
pool: {size: 1}
alerts: {engineDownAfter: 1s}
webhooks: [{name: pager, url: "${receiver.url}"}]`;
    server = await startServer({ engines: { frail, steady }, config });
    void (async () => {
      for await (const { type, data } of server.client.watch({ signal: leave.signal })) {
        if (type === "snapshot") [onScreen] = data.engines;
        if (type === "engines") [onScreen] = data.items;
      }
    })().catch(() => (onScreen = undefined));
  });
  beforeEach(() => void (receiver.requests.length = 0));
  afterAll(async () => {
    leave.abort();
    await server.stop();
    await frail.down();
    receiver.close();
  });

  const echo = (engine?: string) => server.client.run({ language: "shell", code: "echo hello", engine });
  const execution = (id: string) => () => server.client.getExecution(id);
  const observed = async (containerId: string) =>
    (await server.client.listExecutions({ kind: "observed", engine: "frail" })).items.filter(
      (item) => item.containerId === containerId,
    );

  async function expectOutage(runId: string) {
    await expect.poll(() => onScreen).toMatchObject({ reachable: false, cause: { message: expect.any(String) } });
    await expect
      .poll(execution(runId))
      .toMatchObject({ outcome: "error", cause: { code: "engine-lost" }, stdout: "started\n" });
    await expect(echo()).rejects.toMatchObject({ code: "engine-unreachable", status: 503 });
    expect(await echo("steady")).toMatchObject({ outcome: "exited", stdout: "hello\n" });
    expect((await server.client.listSandboxes()).filter(({ engine }) => engine === "frail")).toEqual([]);
    expect(await metric(server, 'limitproof_engine_reachable{engine="frail"}')).toBe(0);
    await expect.poll(receiver.alerts).toEqual(["firing engine-unreachable"]);
  }

  async function expectRecovery() {
    await expect.poll(() => onScreen?.reachable).toBe(true);
    await expect.poll(() => ownContainers(frail, server)).toEqual([]);
    expect(await echo()).toMatchObject({ outcome: "exited", stdout: "hello\n", assurance: "held" });
    await expect.poll(receiver.alerts).toEqual(["firing engine-unreachable", "resolved engine-unreachable"]);
  }

  it("hangs: that is shown, the other engine carries on, and it is picked up where it was", async () => {
    const service = await frail.run("--memory", "64m", TEST_IMAGE, "sleep", "300");
    const { id } = await startSleeper(server);
    process.kill(frail.pid, "SIGSTOP");
    try {
      const stranded = echo();
      expect(await echo("steady")).toMatchObject({ outcome: "exited" });
      expect((await stranded).cause?.code).toBe("engine-lost");
      await expectOutage(id);
    } finally {
      process.kill(frail.pid, "SIGCONT");
    }
    await expectRecovery();
    expect(await observed(service)).toMatchObject([{ state: "running", assurance: "held" }]);
    expect((await server.client.getTotals()).gaps).toMatchObject([{ engine: "frail", reason: "not-watching" }]);
    await frail.docker("rm", "--force", service);
  });

  it("carries out a create from a lost connection late: that container is removed, and nobody else's", async () => {
    const create = (owner: string) =>
      frail.docker("create", "-l", `${INSTANCE_LABEL}=${owner}`, "-l", `${CONNECTION_LABEL}=lost`, TEST_IMAGE, "true");
    const anothers = await create("another-instance");
    await create(server.owner);
    await expect
      .poll(() => frail.docker("ps", "-aq", "--no-trunc", "-f", `label=${CONNECTION_LABEL}=lost`))
      .toBe(anothers);
  });

  it("stops, and then starts again", async () => {
    const service = await frail.run("--stop-signal", "KILL", TEST_IMAGE, "sleep", "300");
    const { id } = await startSleeper(server);
    await frail.stop();
    await expectOutage(id);
    await frail.start();
    await expectRecovery();
    expect(await observed(service)).toMatchObject([{ state: "finished", exitCode: 137 }]);
  });

  it("crashes, and comes back without a controller", async () => {
    const { id } = await startSleeper(server);
    await frail.crash();
    await expectOutage(id);
    await frail.start({ hide: ["cpu"] });
    await expect.poll(() => onScreen?.reachable).toBe(true);
    expect((await echo()).outcome).toBe("refused");
    await expect.poll(() => ownContainers(frail, server)).toEqual([]);
    await expect
      .poll(() => receiver.alerts().sort())
      .toEqual(["firing controller-lost cpu", "firing engine-unreachable", "resolved engine-unreachable"]);

    await frail.stop();
    await frail.start();
    await expect.poll(receiver.alerts).toContain("resolved controller-lost cpu");
    expect(receiver.alerts().filter((alert) => alert.includes("cpu"))).toHaveLength(2);
  });
});
