import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { SNAP_REFUSAL } from "../../lib/docker/quirks";
import { lacks, sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { containersOf, eventually, finished, sandboxOf, startRunning, verdictOf } from "../lab/looking";
import { startServer, type ServerOptions } from "../lab/server";
import { tamperedEngine } from "../lab/tampered-engine";

// Each test stands in for a system that the lab cannot run, with a proxy that gives a real engine that system's habit.

let engine: LabEngine;

async function proxy(tampering: Parameters<typeof tamperedEngine>[1]) {
  const tampered = await tamperedEngine(engine, tampering);
  onTestFinished(() => void tampered.close());
  return tampered;
}

async function serve(engines: ServerOptions["engines"], more: Partial<ServerOptions> = {}) {
  const server = await startServer({ engines, ...more });
  onTestFinished(async () => void (await server.stop()));
  return server;
}

describe.skipIf(lacks("lab"))("standing in for", () => {
  beforeAll(async () => void (engine = await sharedEngine("ok")));

  it("a Windows named pipe, which cannot be half closed: output after a silence is kept, and stdin ends", async () => {
    const { client } = await serve({ pipe: await proxy({ namedPipe: true }) });
    for (const stdin of ["", "input\n"]) {
      const execution = await client.run({ image: TEST_IMAGE, command: "cat; sleep 0.3; echo late; exit 3", stdin });
      expect(execution).toMatchObject({ outcome: "exited", exitCode: 3, stdout: `${stdin}late\n` });
    }
  });

  it("AppArmor 4 under crun, which forbids signals: a timeout keeps its files, and nothing outlives its run", async () => {
    const denied = [0, 9].map((value) => ({
      names: ["kill"],
      action: "SCMP_ACT_ERRNO",
      errnoRet: 13,
      args: [{ index: 1, value, op: "SCMP_CMP_EQ" }],
    }));
    const profile = `seccomp=${JSON.stringify({ defaultAction: "SCMP_ACT_ALLOW", syscalls: denied })}`;
    const rewrite = (path: string, body: Buffer) => {
      if (!path.includes("/containers/create")) return null;
      const request = JSON.parse(body.toString());
      request.HostConfig.SecurityOpt = [...(request.HostConfig.SecurityOpt ?? []), profile];
      return JSON.stringify(request);
    };
    const server = await serve({ confined: await proxy({ rewrite }) });
    const run = (command: string) => server.client.run({ image: TEST_IMAGE, command, timeoutMs: 1000 });
    const kept = { artifacts: [{ path: "note" }], artifactsOmitted: null };
    const stopped = await run("kill -0 $$ 2>/dev/null || echo denied; echo x >note; sleep 8; echo late; touch late");
    expect(stopped).toMatchObject({ outcome: "timed-out", stdout: "denied\n", ...kept });
    expect(await containersOf(server, engine)).toEqual([]);
    expect(await run("sleep 20 >/dev/null 2>&1 & echo x >note")).toMatchObject({ outcome: "exited", ...kept });
    await expect.poll(() => containersOf(server, engine)).toEqual([]);
  });

  it("Docker Desktop's two pipes to one daemon: it is one engine, which answers to both names", async () => {
    const id = await engine.run(TEST_IMAGE, "sleep", "60");
    const config = "expectations: [{ match: { engine: desktop-linux }, limits: { pids: 10 } }]";
    const server = await serve({ default: engine, "desktop-linux": await proxy({}) }, { config });
    const execution = await server.client.run({ image: TEST_IMAGE, command: "true", engine: "desktop-linux" });
    expect(execution).toMatchObject({ outcome: "exited", request: { engine: "default" } });
    expect(await server.client.listEngines()).toMatchObject([{ name: "default", aliases: ["desktop-linux"] }]);

    await sandboxOf(server, id, (sandbox) => verdictOf(sandbox, "pids").flagged);
    expect((await server.client.listSandboxes()).filter(({ containerId }) => containerId === id)).toHaveLength(1);
    expect(await engine.docker("volume", "ls", "--quiet", "--filter", "name=limitproof-same")).toBe("");
  });

  it("two clones of a virtual machine, which give the same account of themselves: they stay two engines", async () => {
    const info = { ID: "cloned", Name: "ubuntu", DockerRootDir: "/var/lib/docker" };
    const clone = await tamperedEngine(await sharedEngine("no-cpu"), { info });
    onTestFinished(() => void clone.close());
    const { client } = await serve({ first: await proxy({ info }), clone });
    const engines = await eventually(async () => {
      const all = await client.listEngines();
      return all.every(({ reachable }) => reachable) && all;
    });
    expect(engines.map(({ name }) => name)).toEqual(["first", "clone"]);
  });

  it("a socket proxy that hides that it leads to a watched daemon: no link removes the other's sandbox", async () => {
    let isUp = false;
    const refuses = (path: string) => (!isUp || path.includes("/volumes") ? "forbidden" : null);
    const server = await serve({ direct: engine, proxied: await proxy({ refuses }) });
    const waiting = { image: TEST_IMAGE, command: ["sleep", "25"] };
    const before = await startRunning(server, waiting);
    isUp = true;
    await eventually(async () => (await server.client.listEngines())[1]?.reachable);

    for (const name of ["direct", "proxied"]) {
      const execution = await server.client.run({ image: TEST_IMAGE, command: "sleep 0.3", engine: name });
      expect(execution).toMatchObject({ outcome: "exited", exitCode: 0, request: { engine: name } });
    }
    await server.client.killExecution(before.id);
    expect((await finished(server, before.id)).summary).toContain("admin");
  });

  it("Docker's snap, which starts nothing under no-new-privileges: the refusal says so, and a waiver works", async () => {
    const rewrite = (path: string, body: Buffer) => {
      if (!path.includes("/containers/create") || !body.includes("no-new-privileges")) return null;
      const Cmd = ["-c", "echo exec /bin/sh: operation not permitted >&2; exit 255"];
      return JSON.stringify({ ...(JSON.parse(body.toString()) as object), Cmd });
    };
    const { client } = await serve({
      snap: await proxy({ rewrite, info: { DockerRootDir: "/var/snap/docker/common/var-lib-docker" } }),
    });
    const request = { image: TEST_IMAGE, command: "echo ran" };
    const refused = await client.run(request);
    expect(refused).toMatchObject({ outcome: "refused", stdout: "" });
    expect(JSON.stringify(verdictOf(refused, "noNewPrivileges"))).toContain(SNAP_REFUSAL);
    const waived = await client.run({ ...request, allowUnenforced: ["noNewPrivileges"] });
    expect(waived).toMatchObject({ outcome: "exited", stdout: "ran\n", assurance: "waived" });
  });

  it("a user namespace before Linux 6.9, which refuses an IPC sysctl: it is left out, and asked for only once", async () => {
    let asked = 0;
    let lastHadIt = false;
    const refuses = (path: string, body: Buffer) => {
      if (path.includes("/containers/create")) asked += Number((lastHadIt = body.includes("shm_rmid_forced")));
      const isStart = /\/containers\/\w+\/start/.test(path);
      return isStart && lastHadIt ? "open /proc/sys/kernel/shm_rmid_forced: permission denied" : null;
    };
    const { client } = await serve({ rootless: await proxy({ refuses }) });
    for (let round = 0; round < 2; round++) {
      expect(await client.run({ image: TEST_IMAGE, command: "true" })).toMatchObject({ assurance: "held" });
    }
    expect(asked).toBe(1);
  });
});
