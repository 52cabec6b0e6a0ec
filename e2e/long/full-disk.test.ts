import { afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import type { Execution } from "../../lib/contract";
import { lacks, sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { firstOutput } from "../lab/first-output";
import { damageIn, ownContainers } from "../lab/inspect-server";
import { namedToken } from "../lab/named-token";
import { startServer, type LabServer } from "../lab/server";
import { smallDisk } from "../lab/small-disk";
import { webhookReceiver } from "../lab/webhook-receiver";

const FULL = { code: "storage-full", status: 507, message: expect.stringContaining("Free some space") };

describe.skipIf(lacks("lab"))("a disk that fills", () => {
  let ok: LabEngine;
  let server: LabServer;
  let disk: ReturnType<typeof smallDisk>;
  beforeAll(async () => void (ok = await sharedEngine("ok")));
  beforeEach(() => void (disk = smallDisk()));
  afterEach(async () => {
    await server.stop();
    disk.unmount();
  });

  const start = async (config = "") => (server = await startServer({ engines: { ok }, dataDir: disk.folder, config }));
  const step = (code: string, wait = true) => server.client.run({ language: "shell", code, workspace: "w", wait });

  /** Starts a step that waits, and returns what lets it go on. */
  async function paused(code: string) {
    const { id } = await step(`echo waiting; until [ -e /dev/shm/go ]; do sleep 0.1; done; ${code}`, false);
    await firstOutput(server.client, id);
    const { containerId } = await server.client.getExecution(id);
    return { id, goOn: () => ok.docker("exec", "--detach", containerId!, "touch", "/dev/shm/go") };
  }

  it("refuses new work and says so, stores accepted work and a revocation from its reserve, and recovers", async () => {
    const receiver = await webhookReceiver();
    onTestFinished(receiver.close);
    await start(`webhooks: [{name: hook, url: "${receiver.url}"}]`);
    const leaked = await namedToken(server, "leaked", "run");
    const running = await paused("echo first >log");
    const queued = await step("echo second >>log; cat log", false);
    disk.fill();

    await expect(step("echo refused")).rejects.toMatchObject(FULL);
    await expect(server.client.getHealth()).rejects.toMatchObject(FULL);
    await expect.poll(receiver.alerts).toEqual(["firing storage-full"]);
    const service = await ok.run(TEST_IMAGE, "sleep", "60");
    await expect
      .poll(() => server.client.listSandboxes())
      .toContainEqual(expect.objectContaining({ containerId: service }));

    await running.goOn();
    await expect
      .poll(() => server.client.getExecution(queued.id))
      .toMatchObject({ outcome: "exited", stdout: "first\nsecond\n" });
    await server.client.revokeToken("leaked");
    const stored: Execution[] = await Promise.all([running, queued].map(({ id }) => server.client.getExecution(id)));
    disk.free();
    await expect.poll(receiver.alerts).toEqual(["firing storage-full", "resolved storage-full"]);
    expect(await server.client.getHealth()).toEqual({ status: "ok" });
    expect((await server.client.listExecutions({ q: "refused" })).items).toEqual([]);

    for (const signal of ["SIGKILL", "SIGTERM"] as const) {
      await server.stop(signal);
      disk.fill();
      await start();
      for (const answer of stored) expect(await server.client.getExecution(answer.id)).toEqual(answer);
      await expect(step("true")).rejects.toMatchObject(FULL);
      disk.free();
      stored.push(await step(`echo after ${signal}`));
    }
    expect(
      (await server.fetch("/api/v1/session", { headers: { authorization: `Bearer ${leaked.secret}` } })).status,
    ).toBe(401);
    await server.stop();
    expect(await damageIn(disk.folder)).toEqual([]);
  });

  it("stores what a SIGTERM interrupts", async () => {
    await start();
    const { id } = await paused("true");
    disk.fill();
    expect(await server.stop()).toBe(0);
    disk.free();
    await start();
    const { outcome, usage } = await server.client.getExecution(id);
    expect([outcome, usage.wallMs]).toEqual(["interrupted", expect.any(Number)]);
  });

  it("says that a step ran, and that its files were too large to keep", async () => {
    await start();
    const { id, goOn } = await paused("head -c 20000000 /dev/urandom >large; echo ran");
    disk.fill();
    await goOn();
    await expect
      .poll(() => server.client.getExecution(id))
      .toMatchObject({ outcome: "exited", stdout: "waiting\nran\n", workspaceNotSaved: { code: "storage-full" } });
  });

  it("keeps a result that outgrows the reserve until there is room, and exits 1 if it has to lose one", async () => {
    await start();
    const outgrow = async (name: string) => {
      const { id, goOn } = await paused(`head -c 1200000 /dev/urandom >${name}`);
      disk.fill();
      await goOn();
      // Its caller must learn that the code did run, or it would send it again.
      const failure = () => server.client.getExecution(id).catch((error: Error) => error);
      await expect
        .poll(failure)
        .toMatchObject({ code: "storage-full", message: expect.stringContaining(`${id} has ended`) });
      await expect.poll(() => ownContainers(ok, server)).toEqual([]);
      return id;
    };
    const kept = await outgrow("kept");
    disk.free();
    expect((await step("ls kept lost")).stdout).toBe("kept\n");
    expect((await server.client.getExecution(kept)).outcome).toBe("exited");

    const lost = await outgrow("lost");
    expect(await server.stop()).toBe(1);
    expect(server.log()).toContain(`the result of ${lost} is lost`);
    disk.free();
    await start();
    expect((await server.client.getExecution(lost)).outcome).toBe("interrupted");
    expect((await step("ls kept lost")).stdout).toBe("kept\n");
  });
});
