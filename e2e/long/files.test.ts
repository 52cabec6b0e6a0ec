import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import type { Client } from "../../lib/client";
import type { ExecutionRequest } from "../../lib/contract";
import { lacks, sharedEngine, type LabEngine } from "../lab/engines";
import { firstOutput } from "../lab/first-output";
import { queryDatabase } from "../lab/inspect-server";
import { namedToken } from "../lab/named-token";
import { startServer, type LabServer } from "../lab/server";

const CONFIG = `
workspaces: { maxFiles: 5, maxSize: 64k, maxSizePerToken: 100k }
artifacts: { maxSize: 32k }
profiles: { devices: { limits: { capabilities: [MKNOD], user: null } } }
`;

let engine: LabEngine;
let server: LabServer;

const stepsOf =
  (workspace: string, client: Client = server.client) =>
  (command: string, more: ExecutionRequest = {}) =>
    client.run({ workspace, command, ...more });

beforeAll(async () => {
  engine = await sharedEngine("ok");
  server = await startServer({ engines: { engine }, config: CONFIG });
});
afterAll(() => server.stop());

describe("a file", () => {
  it.each(["/etc/x", "a/../../x", "..", "a//b", "a\nb", ""])("is not accepted at %j", async (path) => {
    await expect(server.client.run({ command: "true", files: [{ path, content: "" }] })).rejects.toMatchObject({
      status: 400,
      message: expect.stringContaining("files.0.path: must be a relative path"),
    });
  });

  it.skipIf(lacks("lab"))("that is a device or a socket is named, and neither read nor carried", async () => {
    const code = `import os, socket, stat
os.mknod("zero", stat.S_IFCHR | 0o600, os.makedev(1, 5))
socket.socket(socket.AF_UNIX).bind("socket")`;
    expect(await server.client.run({ code, profile: "devices", workspace: "odd" })).toMatchObject({
      exitCode: 0,
      artifacts: [],
      artifactsOmitted: { code: "not-regular", message: expect.stringContaining('"socket" and "zero"') },
    });
    expect(await server.client.listWorkspaces()).toMatchObject([{ name: "odd", fileCount: 0 }]);
  });

  it("is served from the record alone, so no path leads out of it", async () => {
    const { id } = await server.client.run({ command: "touch a" });
    const statusOf = async (path: string) => (await server.fetch(`/api/v1/executions/${id}/artifacts/${path}`)).status;
    const paths = ["a", "..%2Finstance-id", encodeURIComponent(`${server.dataDir}/instance-id`), "%00", "%ff"];
    expect(await Promise.all(paths.map(statusOf))).toEqual([200, 404, 404, 404, 404]);
  });
});

describe("a workspace", () => {
  it("carries files, and nothing else, into a fresh sandbox", async () => {
    const step = stepsOf("carry");
    const first = await step("mkdir d; cp in d/kept; echo old >gone; ln -s /etc/passwd link; echo x >/dev/shm/x", {
      files: [
        { path: "in", content: "one\n" },
        { path: "tool", content: "#!/bin/sh\necho ran\n" },
      ],
      env: { SECRET: "first" },
    });
    expect(first).toMatchObject({ workspaceNotSaved: null, artifactsOmitted: { code: "not-regular" } });

    const second = await step('cat d/kept in; ./tool; echo "[$SECRET]"; ls /dev/shm; rm gone; exit 3', {
      files: [{ path: "in", content: "two\n" }],
    });
    expect(second).toMatchObject({ stdout: "one\ntwo\nran\n[]\n", exitCode: 3, assurance: "held", artifacts: [] });
    expect(second.containerId).not.toBe(first.containerId);

    await server.client.run({ workspace: "carry", code: "print('a step leaves no code behind')" });
    expect((await step("ls")).stdout).toBe("d\nin\nlink\ntool\n");
  });

  it("takes its steps one at a time, in the order of asking", async () => {
    const step = stepsOf("order");
    const blocker = await step("echo started; sleep 100", { timeoutMs: 100_000, wait: false });
    await firstOutput(server.client, blocker.id);
    for (const name of ["a", "b", "c"]) await step(`echo ${name} >>log`, { wait: false });

    expect((await stepsOf("another")("true")).outcome).toBe("exited");
    expect((await server.client.getTotals({ kind: "managed", state: "queued" })).total).toBe(3);
    await expect(server.client.deleteWorkspace("order")).rejects.toMatchObject({ code: "conflict" });
    await server.client.killExecution(blocker.id);
    expect((await step("cat log")).stdout).toBe("a\nb\nc\n");
  });

  it("keeps its earlier files when a step is cut short, even by the server's death", async () => {
    const step = stepsOf("cut");
    const SPOIL = "echo half >state; touch more; echo spoilt;";
    await step("echo whole >state");
    const unchanged = { workspaceNotSaved: { code: "workspace-unchanged" } };
    expect(await step(`${SPOIL} sleep 25`, { timeoutMs: 300 })).toMatchObject({ outcome: "timed-out", ...unchanged });
    expect(await step(`${SPOIL} exec python3 -c "b'x' * 2**27"`, { limits: { memory: "32m" } })).toMatchObject({
      outcome: "oom-killed",
      ...unchanged,
    });

    await firstOutput(server.client, (await step(`${SPOIL} sleep 25`, { wait: false })).id);
    await server.stop("SIGKILL");
    server = await startServer({ engines: { engine }, config: CONFIG, dataDir: server.dataDir });
    expect((await stepsOf("cut")("ls; cat state")).stdout).toBe("state\nwhole\n");
  });

  it("says when a step passes a quota, and keeps its earlier files", async () => {
    const { client } = await namedToken(server, "hoarder", "run");
    const step = stepsOf("full", client);
    const full = (words: string) => ({ code: "workspace-full", message: expect.stringContaining(words) });
    // Too large to come back as an artifact, yet within the workspace's quota.
    expect(await step("head -c 60000 /dev/zero >kept")).toMatchObject({
      workspaceNotSaved: null,
      artifactsOmitted: { code: "over-cap", message: expect.stringContaining('32 KiB: "kept"') },
    });

    expect((await step("cp kept twice")).workspaceNotSaved).toEqual(full("quota of 64 KiB"));
    expect((await step("head -c 100000 /dev/zero >large")).workspaceNotSaved).toEqual(full("quota of 64 KiB"));
    expect((await step("touch 1 2 3 4 5")).workspaceNotSaved).toEqual(full("quota of 5 files"));
    const second = await stepsOf("second", client)("head -c 60000 /dev/zero >kept");
    expect(second.workspaceNotSaved).toEqual(full("100 KiB together"));
    expect(await step("wc -c *")).toMatchObject({ stdout: "60000 kept\n", workspaceStatus: "kept" });
  });

  it("belongs to its token, and an admin can list and delete it", async () => {
    const [ann, bob] = [await namedToken(server, "ann", "run"), await namedToken(server, "bob", "run")];
    await stepsOf("same", ann.client)("echo private >note");
    expect(await bob.client.listWorkspaces()).toEqual([]);
    await expect(bob.client.deleteWorkspace("same")).rejects.toMatchObject({ status: 404 });
    await expect(bob.client.deleteWorkspace("same", { caller: "ann" })).rejects.toMatchObject({ status: 403 });
    expect((await stepsOf("same", bob.client)("ls")).stdout).toBe("");

    const anns = { name: "same", caller: "ann", fileCount: 1, sizeBytes: 8 };
    expect(await ann.client.listWorkspaces()).toMatchObject([anns]);
    expect(await server.client.listWorkspaces()).toContainEqual(expect.objectContaining(anns));
    await server.client.deleteWorkspace("same", { caller: "ann" });
    expect((await stepsOf("same", ann.client)("ls")).stdout).toBe("");
  });

  it("expires when it is not used, though not under a step, and leaves no file stored", async () => {
    const brief = await startServer({ engines: { engine }, config: "workspaces: { idle: 1s }" });
    onTestFinished(() => brief.stop().then(() => {}));
    const step = stepsOf("brief", brief.client);
    expect(await step("sleep 2.1; echo x >x")).toMatchObject({ workspaceStatus: "new", workspaceNotSaved: null });
    await expect.poll(() => brief.client.listWorkspaces()).toEqual([]);
    await expect.poll(() => queryDatabase(brief.dataDir, "SELECT count(*) FROM WorkspaceFile")).toEqual([0]);
    expect(await step("ls")).toMatchObject({ workspaceStatus: "expired", stdout: "" });
  });
});
