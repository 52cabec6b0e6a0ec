import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { copyFileSync, mkdtempSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterEach, beforeAll, expect, it, onTestFinished } from "vitest";
import { MIB } from "../../lib/contract";
import { DATABASE_FILE } from "../../lib/store/database";
import { sha256 } from "../../lib/util/sha256";
import { sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { damageIn, queryDatabase, startSleeper } from "../lab/inspect-server";
import { runFolder } from "../lab/lab-run";
import { CLI, startServer, type LabServer } from "../lab/server";

let ok: LabEngine;
let server: LabServer;
beforeAll(async () => {
  ok = await sharedEngine("ok");
});
afterEach(async () => void (await server.stop()));

const shell = (code: string) => server.client.run({ language: "shell", code });
const newFolder = () => mkdtempSync(join(runFolder(), "folder-"));
const cli = (...args: string[]) => promisify(execFile)(process.execPath, [CLI, ...args]);
const serve = (dataDir: string, ...flags: string[]) =>
  cli("serve", "--port", "0", "--data", dataDir, "--engine", `ok=${ok.url}`, ...flags);
/** One line and no stack, after whatever was logged. */
const refusal = (pattern: RegExp) => ({
  code: 1,
  stderr: expect.stringMatching(new RegExp(`^(\\{.*\n)*limitproof: .*${pattern.source}.*\n$`)),
});

it("refuses a second server, and then a newer version's database, and disturbs neither", async () => {
  server = await startServer({ engines: { ok } });
  const { dataDir } = server;
  const { id } = await startSleeper(server);
  await expect(serve(dataDir)).rejects.toMatchObject(refusal(/Another limitproof is using/));
  expect(await server.client.killExecution(id)).toMatchObject({ outcome: "killed", stdout: "started\n" });
  await server.stop();

  const columns = "(id, checksum, migration_name)";
  await queryDatabase(dataDir, `INSERT INTO _prisma_migrations ${columns} VALUES ('x', 'x', '99990101000000_later')`);
  await queryDatabase(dataDir, "PRAGMA wal_checkpoint(TRUNCATE)");
  const digest = () => sha256(readFileSync(join(dataDir, DATABASE_FILE)));
  const before = digest();
  await expect(serve(dataDir)).rejects.toMatchObject(refusal(/written by a newer limitproof/));
  expect(digest()).toBe(before);
});

it("backs up a busy server, and the copy serves the same history", async () => {
  server = await startServer({ engines: { ok } });
  const answered = [await shell("echo first; echo kept >file")];
  const { id: midRun } = await startSleeper(server);
  const file = join(newFolder(), "not there yet", "copy.db");
  let busy = true;
  const load = (async () => {
    while (busy) expect((await shell("seq 20000")).outcome).toBe("exited");
  })();
  const { stdout } = await cli("backup", file, "--data", server.dataDir).finally(() => (busy = false));
  await load;
  expect(stdout).toMatch(/^Backed up \d+ executions to /);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  await expect(cli("backup", file, "--data", server.dataDir)).rejects.toMatchObject(refusal(/exists already/));
  await expect(cli("backup", `${file}2`, "--data", newFolder())).rejects.toMatchObject(refusal(/Cannot find/));

  const original = server;
  onTestFinished(async () => void (await original.stop("SIGKILL")));
  const dataDir = newFolder();
  copyFileSync(file, join(dataDir, DATABASE_FILE));
  server = await startServer({ engines: { ok }, dataDir });
  for (const answer of answered) expect(await server.client.getExecution(answer.id)).toEqual(answer);
  expect(Buffer.from(await server.client.getArtifact(answered[0]!.id, "file")).toString()).toBe("kept\n");
  expect((await server.client.getExecution(midRun)).outcome).toBe("interrupted");
  expect((await shell("echo again")).stdout).toBe("again\n");
  expect(await damageIn(dataDir)).toEqual([]);
  expect(await queryDatabase(dataDir, "PRAGMA auto_vacuum")).toEqual([2]);
  // A restored copy is another instance, so trying one out removes none of the original's sandboxes.
  expect((await original.client.killExecution(midRun)).outcome).toBe("killed");
  await original.stop();
});

it("follows its policy file: a profile, kept output, and retention that spares what is flagged", async () => {
  const label = `test=${randomUUID()}`;
  const config = `\ufeff
profiles:
  small: {limits: {memory: 32 MB, tmpfs: 1MiB}}
ceilings: {memory: 256M}
expectations: [{match: {label: ${label}}, profile: small}]
keepOutput: [{match: {label: ${label}}}]
retention: {maxAge: 2s}`.replaceAll("\n", "\r\n");
  server = await startServer({ engines: { ok }, config });
  const { client } = server;
  await ok.run("--label", label, TEST_IMAGE, "sh", "-c", "echo from outside; sleep 1");
  await expect.poll(async () => (await client.listExecutions({ label, state: "finished" })).items).toHaveLength(1);

  const small = await client.run({ language: "shell", code: "true", profile: "small" });
  expect(small.verdicts.find(({ limit }) => limit === "memory")?.effective).toEqual({ kind: "value", value: 32 * MIB });
  await expect(client.run({ code: "", limits: { memory: null } })).rejects.toThrow("ceiling is 256 MiB");

  await expect.poll(async () => (await server.fetch(`/api/v1/executions/${small.id}`)).status).toBe(404);
  const pruned = (await client.getTotals()).gaps.find(({ reason }) => reason === "pruned")!;
  expect(pruned.from <= small.createdAt && small.finishedAt! <= pruned.to).toBe(true);
  const [outside] = (await client.listExecutions({ label })).items;
  expect(await client.getExecution(outside!.id)).toMatchObject({ flagged: true, stdout: "from outside\n" });

  const mistaken = join(newFolder(), "policy.yaml");
  writeFileSync(mistaken, "pool:\n  size: many\n");
  await expect(serve(newFolder(), "--config", mistaken)).rejects.toMatchObject(refusal(/policy\.yaml:2: pool\.size/));
});

it("deletes nothing for a forgotten policy or a restore, until an admin prunes", async () => {
  const YEAR = "retention: {maxAge: 365d}\nworkspaces: {idle: 365d}";
  const DAY_MS = 86_400_000;
  server = await startServer({ engines: { ok }, config: YEAR, token: null });
  const { id } = await server.client.run({ command: "echo old-secret >file", workspace: "w" });
  await server.client.prune();
  await server.stop();
  const original = server.dataDir;
  await queryDatabase(original, `UPDATE Execution SET finishedAt = finishedAt - ${100 * DAY_MS}`);
  await queryDatabase(original, `UPDATE Workspace SET usedAt = usedAt - ${100 * DAY_MS}`);
  const restored = newFolder();
  await cli("backup", join(restored, DATABASE_FILE), "--data", original);
  await queryDatabase(restored, `UPDATE Execution SET finishedAt = finishedAt - ${300 * DAY_MS}`);
  await queryDatabase(restored, `UPDATE Workspace SET usedAt = usedAt - ${300 * DAY_MS}`);

  for (const [dataDir, config, reason] of [
    [original, "retention: {maxAge: 1s}\nworkspaces: {idle: 1s}", "retention.maxAge stays at 365 days instead of 1 s"],
    [restored, `retention: {maxAge: 365d, samplesMaxAge: 1s}\nworkspaces: {idle: 1s}`, "from before a restore"],
  ] as const) {
    server = await startServer({ engines: { ok }, dataDir, config, token: null });
    const { client } = server;
    expect(server.log()).toContain(reason);
    // Passes come every second under these policies. One has run once it has emptied the log of this run's writes.
    await shell("sleep 1");
    await expect.poll(() => statSync(join(dataDir, `${DATABASE_FILE}-wal`)).size).toBe(0);
    expect((await client.getExecution(id)).outcome).toBe("exited");
    expect(await client.listWorkspaces()).toMatchObject([{ name: "w" }]);

    expect((await cli("prune", "--data", dataDir)).stdout).toMatch(/deletes \d+ executions? and 1 workspace/);
    expect(await client.listWorkspaces()).toHaveLength(1);
    expect((await cli("prune", "--yes", "--data", dataDir)).stdout).toContain("applies to all that is stored");
    await expect(client.getExecution(id)).rejects.toMatchObject({ status: 404 });
    const files = [DATABASE_FILE, `${DATABASE_FILE}-wal`].map((name) => readFileSync(join(dataDir, name)));
    expect(files.map((bytes) => bytes.includes("old-secret"))).toEqual([false, false]);
    expect(await client.run({ command: "ls", workspace: "w" })).toMatchObject({
      stdout: "",
      workspaceStatus: "expired",
    });
    await server.stop();
  }
});
