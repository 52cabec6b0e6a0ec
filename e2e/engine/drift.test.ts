import { writeFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { MIB } from "../../lib/contract";
import { INSTANCE_LABEL } from "../../lib/docker/labels";
import { cgroupFile } from "../lab/cgroup-file";
import { derivedImage } from "../lab/derived-image";
import { lacks, sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { containersOf, executionThat, finished, sandboxOf, startRunning, verdictOf } from "../lab/looking";
import { startServer, type LabServer } from "../lab/server";

let engine: LabEngine;
let server: LabServer;
const SLEEPER = { image: TEST_IMAGE, command: ["sleep", "25"] };
const setInKernel = async (containerId: string, file: string, value: string) =>
  writeFileSync(await cgroupFile(engine, containerId, file), value);
const eventsOf = async (id: string, type: string) =>
  (await server.client.listEvents(id)).items.filter((event) => event.type === type);

beforeAll(async () => {
  engine = await sharedEngine("ok");
  server = await startServer({ engines: { engine }, config: "pool:\n  size: 1\n" });
});
afterAll(() => server.stop());

describe.skipIf(lacks("lab"))("a limit that changes in the kernel while inspect stays the same", () => {
  it("stops a managed program", async () => {
    const { id, containerId } = await startRunning(server, SLEEPER);
    await setInKernel(containerId!, "cpu.cfs_quota_us", "-1");
    expect(await finished(server, id)).toMatchObject({
      outcome: "limit-lost",
      assurance: "flagged",
      cause: { code: "kernel-differs" },
    });
    expect(await eventsOf(id, "verdict")).toMatchObject([
      {
        data: {
          limit: "cpu",
          before: { effective: { value: 0.5 } },
          after: { status: "not-enforced", effective: { kind: "unlimited" } },
        },
      },
    ]);
  });

  it("flags an observed container, and is remembered after it is mended", async () => {
    const id = await engine.run("--pids-limit", "16", TEST_IMAGE, "sleep", "120");
    expect((await sandboxOf(server, id)).flagged).toBe(false);
    await setInKernel(id, "pids.max", "1000");
    const flagged = await sandboxOf(server, id, (sandbox) => sandbox.flagged);
    expect(verdictOf(flagged, "pids")).toMatchObject({ recorded: { value: 16 }, effective: { value: 1000 } });

    await setInKernel(id, "pids.max", "16");
    const mended = await sandboxOf(server, id, (sandbox) => !sandbox.flagged);
    expect(verdictOf(mended, "pids")).toMatchObject({ status: "enforced", everNotEnforced: true });
    expect((await server.client.getExecution(mended.activeExecutionIds[0]!)).assurance).toBe("flagged");
  });
});

describe("docker update", () => {
  it("is a new ask for an observed container", async () => {
    const id = await engine.run("--cpus", "0.25", TEST_IMAGE, "sleep", "120");
    const [executionId] = (await sandboxOf(server, id)).activeExecutionIds;
    await engine.docker("update", "--cpus", "1", id);
    const execution = await executionThat(server, executionId!, (each) =>
      /1 core/.test(verdictOf(each, "cpu").summary),
    );
    expect(execution.flagged).toBe(false);
    expect(await eventsOf(executionId!, "limits-changed")).toMatchObject([
      { data: { before: { cpu: 0.25 }, after: { cpu: 1 } } },
    ]);
  });

  it("is never one for a managed sandbox", async () => {
    const { id, containerId } = await startRunning(server, SLEEPER);
    await engine.docker("update", "--pids-limit", "500", containerId!);
    expect(await finished(server, id)).toMatchObject({
      outcome: "limit-lost",
      summary: expect.stringContaining("process limit"),
    });
  });
});

describe("an admin", () => {
  it("throttles and stops an observed container, and both are recorded", async () => {
    const { id, activeExecutionIds } = await sandboxOf(server, await engine.run("--init", TEST_IMAGE, "sleep", "120"));
    const throttled = await server.client.throttleSandbox(id, { limits: { cpu: 0.25, memory: "64m", pids: 20 } });
    expect(verdictOf(throttled, "memory")).toMatchObject({ status: "enforced", effective: { value: 64 * MIB } });
    expect([verdictOf(throttled, "cpu").status, verdictOf(throttled, "pids").status]).toEqual(["enforced", "enforced"]);

    await server.client.stopSandbox(id);
    expect(await finished(server, activeExecutionIds[0]!)).toMatchObject({ outcome: "killed", flagged: false });
    expect(await eventsOf(activeExecutionIds[0]!, "limits-changed")).toMatchObject([{ data: { by: "admin" } }]);
  });

  it("changes a managed sandbox's limit without it counting as lost", async () => {
    const { id, sandboxId } = await startRunning(server, SLEEPER);
    await server.client.throttleSandbox(sandboxId!, { limits: { cpu: 1 } });
    expect(await server.client.killExecution(id)).toMatchObject({
      outcome: "killed",
      assurance: "held",
      request: { limits: { cpu: 1 } },
    });
  });
});

describe("the warm pool", () => {
  const warmOne = async (image: string) => {
    await server.client.run({ image, command: ["true"] });
    await expect.poll(async () => (await server.client.listEngines())[0]?.idleSandboxes).toBe(1);
    await expect.poll(() => containersOf(server, engine)).toHaveLength(1);
    return (await containersOf(server, engine))[0]!;
  };

  it("serves the next request once, and is neither a row nor history before that", async () => {
    const warm = await warmOne(TEST_IMAGE);
    expect(JSON.stringify([await server.client.listSandboxes(), await server.client.listExecutions()])).not.toContain(
      warm,
    );
    expect(await server.client.run({ image: TEST_IMAGE, command: "echo 1 >mark" })).toMatchObject({
      containerId: warm,
      assurance: "held",
    });
    expect((await server.client.run({ image: TEST_IMAGE, command: "ls" })).stdout).toBe("");
  });

  it.skipIf(lacks("lab"))("runs no code in a sandbox that was loosened while it waited", async () => {
    const warm = await warmOne(TEST_IMAGE);
    await setInKernel(warm, "pids.max", "max");
    const execution = await server.client.run({ image: TEST_IMAGE, command: "cat /sys/fs/cgroup/pids/pids.max" });
    expect(execution).toMatchObject({ stdout: "64\n", assurance: "held" });
    expect(execution.containerId).not.toBe(warm);
    expect(await containersOf(server, engine)).not.toContain(warm);
  });

  it("notices that an image has changed", async () => {
    const image = await derivedImage(engine, "echo old >/version", []);
    const warm = await warmOne(image);
    await derivedImage(engine, "echo new >/version", [], image);
    expect((await server.client.run({ image, command: "cat /version" })).stdout).toBe("new\n");
    await expect.poll(() => containersOf(server, engine)).not.toContain(warm);
  });

  it("lets go when idle", async () => {
    const brief = await startServer({ engines: { engine }, config: "pool:\n  idle: 3s\n" });
    onTestFinished(async () => void (await brief.stop()));
    const since = new Date().toISOString();
    const { containerId: used } = await brief.client.run({ image: TEST_IMAGE, command: ["true"] });
    // The engine's log of events keeps the warm sandbox, however soon it went.
    const made = async () => {
      const filters = ["--filter", `label=${INSTANCE_LABEL}=${brief.owner}`, "--filter", "event=create"];
      const until = new Date().toISOString();
      return (
        await engine.docker("events", "--since", since, "--until", until, ...filters, "--format", "{{.Actor.ID}}")
      ).split("\n");
    };
    await expect.poll(made).toEqual([used, expect.any(String)]);
    await expect.poll(() => containersOf(brief, engine)).toEqual([]);
  });
});
