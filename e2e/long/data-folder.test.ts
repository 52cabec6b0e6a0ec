import { execFile, execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, copyFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterEach, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { MIB, type Execution } from "../../lib/contract";
import { DATABASE_FILE } from "../../lib/store/database";
import { sha256 } from "../../lib/util/sha256";
import { lacks, sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { damageIn, ownContainers, queryDatabase, startSleeper } from "../lab/inspect-server";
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
/** One line and no stack. */
const refusal = (pattern: RegExp) => ({
  code: 1,
  stderr: expect.stringMatching(new RegExp(`^limitproof: .*${pattern.source}.*\n$`)),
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

describe.skipIf(lacks("lab"))("on a disk that fills", () => {
  it("refuses new work clearly, damages nothing, starts again, and recovers when there is room", async () => {
    const dataDir = newFolder();
    execFileSync("mount", ["-t", "tmpfs", "-o", "size=16m", "tmpfs", dataDir]);
    onTestFinished(() => void execFileSync("umount", ["--lazy", dataDir]));
    const ballast = join(dataDir, "ballast");
    const fill = () => expect(() => appendFileSync(ballast, Buffer.alloc(16 * MIB))).toThrow("ENOSPC");
    const full = { code: "storage-full", status: 507, message: expect.stringContaining("Free some space") };

    server = await startServer({ engines: { ok }, dataDir, config: "pool: {size: 0}" });
    const stored: Execution[] = [await shell("echo before")];
    const expectStored = async () => {
      for (const answer of stored) expect(await server.client.getExecution(answer.id)).toEqual(answer);
    };
    const caught = shell("sleep 1.5; echo during").catch((error: Error) => error);
    const running = async () => (await server.client.listExecutions({ kind: "managed", state: "running" })).items;
    await expect.poll(running).toHaveLength(1);
    const { id } = (await running())[0]!;
    fill();

    await expect(shell("echo refused")).rejects.toMatchObject(full);
    // Its caller must learn that the code did run, or it would send it again.
    expect(await caught).toMatchObject({ code: "storage-full", message: expect.stringContaining(id) });
    await expect.poll(() => ownContainers(ok, server)).toEqual([]);
    await expectStored();
    const service = await ok.run(TEST_IMAGE, "sleep", "60");
    await expect
      .poll(() => server.client.listSandboxes())
      .toContainEqual(expect.objectContaining({ containerId: service }));

    rmSync(ballast);
    stored.push(await shell("echo after"), await server.client.getExecution(id));
    expect(stored.map(({ stdout }) => stdout)).toEqual(["before\n", "after\n", "during\n"]);
    expect((await server.client.listExecutions({ q: "refused" })).items).toEqual([]);

    for (const signal of ["SIGKILL", "SIGTERM"] as const) {
      await server.stop(signal);
      fill();
      server = await startServer({ engines: { ok }, dataDir });
      await expectStored();
      await expect(shell("true")).rejects.toMatchObject(full);
      rmSync(ballast);
      stored.push(await shell(`echo after ${signal}`));
    }
    await server.stop();
    expect(await damageIn(dataDir)).toEqual([]);
  });
});
