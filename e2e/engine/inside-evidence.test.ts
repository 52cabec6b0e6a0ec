import { writeFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { LIMIT_NAMES } from "../../lib/contract";
import { cgroupFile } from "../lab/cgroup-file";
import { lacks, sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { firstOutput } from "../lab/first-output";
import { finished, limitsThatAre, sandboxOf, startRunning, verdictOf } from "../lab/looking";
import { startServer, stopUnshared, type LabServer } from "../lab/server";

// In a PID namespace of its own, the engine's PIDs mean nothing to the server, as with a remote engine.
describe.skipIf(lacks("lab"))("a server that cannot see the engine's processes", () => {
  let engine: LabEngine;
  let server: LabServer;

  beforeAll(async () => {
    engine = await sharedEngine("ok");
    const engines = { engine, rootless: await sharedEngine("rootless") };
    server = await startServer({ engines, through: ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"] });
  });
  afterAll(() => stopUnshared(server));

  it("verifies its own sandboxes from inside, and reads their usage there", async () => {
    const execution = await server.client.run({
      code: "import time\ntime.sleep(1.5)\nb'x' * (100 << 20)",
      limits: { memory: "32m" },
    });
    expect(execution).toMatchObject({ outcome: "oom-killed", assurance: "held", usage: { oomKills: 1 } });
    expect(limitsThatAre(execution, "enforced")).toHaveLength(LIMIT_NAMES.length - 3);
    expect(verdictOf(execution, "cpu").evidence).toContainEqual(
      expect.objectContaining({ source: "kernel", inside: true }),
    );
    expect((await server.client.listEvents(execution.id)).items.map(({ type }) => type)).not.toContain("verdict");
  });

  it("does not take a shared cgroup's files for the sandbox's", async () => {
    const execution = await server.client.run({ engine: "rootless", code: "print('ran')" });
    expect(execution.outcome).toBe("refused");
    expect(limitsThatAre(execution, "not-enforced")).toEqual(expect.arrayContaining(["cpu", "memory", "pids"]));
  });

  it("sees a limit go while the program is at its PID limit", async () => {
    const code =
      "import os, time\ntry:\n    all(os.fork() for _ in range(20))\nexcept OSError: print('full')\ntime.sleep(25)";
    const { id, containerId } = await startRunning(server, { code, limits: { pids: 12 } });
    await firstOutput(server.client, id);
    writeFileSync(await cgroupFile(engine, containerId!, "cpu.cfs_quota_us"), "-1");
    expect(await finished(server, id)).toMatchObject({ outcome: "limit-lost", usage: { forksRefused: 1 } });
  });

  it("passes nothing on an observed container's word, until an admin verifies it from inside", async () => {
    const id = await engine.run("--cpus", "0.5", "--memory", "64m", "--read-only", TEST_IMAGE, "sleep", "120");
    const sandbox = await sandboxOf(server, id, (each) => verdictOf(each, "memory").status === "enforced");
    expect(verdictOf(sandbox, "memory").evidence).toContainEqual(expect.objectContaining({ source: "stats" }));
    expect(verdictOf(sandbox, "cpu")).toMatchObject({
      status: "unverified",
      flagged: false,
      cause: { code: "other-host" },
    });

    const verified = await server.client.verifySandbox(sandbox.id);
    expect([verified.evidenceFrom, limitsThatAre(verified, "unverified")]).toEqual(["inside", []]);

    // What was read from inside still stands, and must not hide what stats show since.
    for (const file of ["memory.memsw.limit_in_bytes", "memory.limit_in_bytes"]) {
      writeFileSync(await cgroupFile(engine, id, file), "-1");
    }
    await sandboxOf(server, id, (each) => verdictOf(each, "memory").status === "not-enforced");

    writeFileSync(await cgroupFile(engine, id, "cpu.cfs_quota_us"), "-1");
    expect(verdictOf(await server.client.verifySandbox(sandbox.id), "cpu").status).toBe("not-enforced");
  });
});
