import {
  chmodSync,
  statSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { packagePath } from "../util/package-path";
import { DATABASE_FILE, openDatabase } from "./database";
import { newExecution, quiet, sampleAt, scratchStore } from "./fixtures/scratch-store";
import { openClient } from "./one-connection";
import { openStore } from "./store";

async function aStore() {
  const store = await scratchStore();
  onTestFinished(store.discard);
  return store;
}

function aFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "limitproof data#?%-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

describe("the one connection", () => {
  it("opens no descriptor for a transaction", async () => {
    const store = await aStore();
    await store.recorder.begin(newExecution("first"));
    const before = readdirSync("/dev/fd").length;
    for (let count = 0; count < 50; count++) await store.recorder.begin(newExecution("again"));
    expect(readdirSync("/dev/fd").length).toBeLessThanOrEqual(before);
  });

  it("reports a COMMIT that fails, keeps nothing of it, and goes on working", async () => {
    const { db, recorder, history } = await aStore();
    const failsAtCommit = db.$transaction([
      db.$executeRaw`PRAGMA defer_foreign_keys = ON`,
      db.$executeRaw`INSERT INTO Label (executionSeq, name, value) VALUES (404, 'orphan', '')`,
    ]);
    await expect(failsAtCommit).rejects.toThrow(/foreign.?key/i);
    expect(await db.label.count()).toBe(0);
    await recorder.begin(newExecution("after"));
    expect((await history.count({})).total).toBe(1);
  });

  it("keeps a write that was made during another's transaction out of its rollback", async () => {
    const { db, recorder, history } = await aStore();
    let meanwhile: Promise<unknown> | undefined;
    const doomed = db.$transaction(async (transaction) => {
      meanwhile = recorder.begin(newExecution("kept"));
      await transaction.source.create({ data: { sha256: "", text: "dropped" } });
      throw new Error("rolled back");
    });
    await expect(doomed).rejects.toThrow("rolled back");
    await meanwhile;
    expect([await db.source.count(), (await history.count({ q: "kept" })).total]).toEqual([1, 1]);
  });

  it("writes more rows at once than one statement can hold", async () => {
    const { recorder, executions } = await aStore();
    const recording = await recorder.begin(newExecution("", { id: "run" }));
    const lines = Array.from({ length: 7001 }, (_, index) => `${index}'?\0\n`);
    for (const text of lines) recording.addEvent({ type: "output", data: { stream: "stdout", text } });
    await recorder.flush([recording]);
    expect((await executions.get("run"))?.stdout).toBe(lines.join(""));
  });

  it("names a full disk, and writes what it held once there is room", async () => {
    const { db, recorder, executions } = await aStore();
    const recording = await recorder.begin(newExecution("", { id: "run" }));
    const text = "x".repeat(200_000);
    await db.$queryRaw`PRAGMA max_page_count = 1`;
    recording.addEvent({ type: "output", data: { stream: "stdout", text } });
    await expect(recorder.flush([recording])).rejects.toMatchObject({ code: "storage-full" });
    await expect(recorder.begin(newExecution("more"))).rejects.toMatchObject({ code: "storage-full" });
    await db.$queryRaw`PRAGMA max_page_count = 1000000`;
    expect((await executions.get("run"))?.stdout).toBe(text);
  });
});

describe("a data folder", () => {
  it("has everything in the database's own file once its server has stopped", async () => {
    const [folder, other] = [aFolder(), aFolder()];
    const store = await openStore(folder, quiet);
    await store.recorder.begin(newExecution("kept"));
    await store.close();
    cpSync(join(folder, DATABASE_FILE), join(other, DATABASE_FILE));
    const copy = await openStore(other, quiet);
    expect((await copy.history.count({ q: "kept" })).total).toBe(1);
    await copy.close();
  });

  it("is private to its user, in a folder that is not, and is made so if it was not", async () => {
    const folder = aFolder();
    chmodSync(folder, 0o755);
    const files = () => readdirSync(folder).map((name) => join(folder, name));
    for (let start = 0; start < 2; start++) {
      const store = await openStore(folder, quiet);
      store.reserve.start();
      await store.recorder.begin(newExecution("secret"));
      expect(files().map((file) => statSync(file).mode & 0o777)).toEqual(Array(5).fill(0o600));
      await store.close();
      for (const file of files()) chmodSync(file, 0o644);
    }
  });

  it("loses the text that a release without secure deletion left in its free space", async () => {
    const file = join(aFolder(), DATABASE_FILE);
    cpSync(packagePath("e2e/released/fixtures/0.1.0", DATABASE_FILE), file);
    const old = openClient(file);
    await old.executeMultiple(`INSERT INTO OpenAlert VALUES ('key', 'left behind'), ('other', '');
      DELETE FROM OpenAlert WHERE key = 'key'; PRAGMA wal_checkpoint(TRUNCATE)`);
    old.close();
    expect(readFileSync(file).includes("left behind")).toBe(true);
    await (await openDatabase(file)).$disconnect();
    expect(readFileSync(file).includes("left behind")).toBe(false);
  });

  it("has each commit synced to the drive itself", async () => {
    const { db } = await aStore();
    const setting = async (name: string) =>
      Number(Object.values((await db.$queryRawUnsafe<object[]>(`PRAGMA ${name}`))[0]!)[0]);
    expect(await Promise.all(["synchronous", "fullfsync", "checkpoint_fullfsync"].map(setting))).toEqual([2, 1, 1]);
  });

  it("refuses a second server until the first has left", async () => {
    const folder = aFolder();
    const first = await openStore(folder, quiet);
    await expect(openStore(folder, quiet)).rejects.toThrow(`Another limitproof is using ${folder}`);
    await first.close();
    await (await openStore(folder, quiet)).close();
  });

  it("gives back any text, and goes on with an unfinished execution after a restart", async () => {
    const folder = aFolder();
    const text = "\ufeffa\0b\r\n😀'\"";
    const input = { ...newExecution("\ufeff😀\r\n", { id: "run" }, { labels: { odd: text } }), stdin: text };
    for (const second of [1, 2]) {
      const store = await openStore(folder, quiet);
      const recording = store.recorder.get("run") ?? (await store.recorder.begin(input));
      recording.addEvent({ type: "output", data: { stream: "stdout", text } });
      recording.addSample(sampleAt(second));
      await store.close();
    }
    const store = await openStore(folder, quiet);
    const request = { code: input.code, stdin: text, labels: { odd: text } };
    expect(await store.executions.get("run")).toMatchObject({ stdout: text + text, request });
    expect((await store.executions.samples("run", { limit: 9 })).items).toEqual([sampleAt(1), sampleAt(2)]);
    await store.close();
  });
});

describe("migrations", () => {
  /** The shipped migrations and one more. */
  function later(sql: string): string {
    const folder = aFolder();
    cpSync(packagePath("prisma", "migrations"), folder, { recursive: true });
    mkdirSync(join(folder, "99990101000000_later"));
    writeFileSync(join(folder, "99990101000000_later", "migration.sql"), sql);
    return folder;
  }
  async function migrated(migrations?: string, file = join(aFolder(), DATABASE_FILE)): Promise<string> {
    await (await openDatabase(file, migrations)).$disconnect();
    return file;
  }

  it("refuses a newer limitproof's database, and leaves it untouched", async () => {
    const file = await migrated(later("CREATE TABLE Note (text TEXT)"));
    const before = readFileSync(file);
    await expect(openDatabase(file)).rejects.toThrow(
      /written by a newer limitproof \(migration 99990101000000_later\)/,
    );
    expect(readFileSync(file).equals(before)).toBe(true);
  });

  it("refuses a migration that has changed, but not one whose line endings have", async () => {
    const file = await migrated(later("CREATE TABLE Note (text TEXT);\n"));
    await migrated(later("CREATE TABLE Note (text TEXT);\r\n"), file);
    await expect(openDatabase(file, later("CREATE TABLE Note (size INT);\n"))).rejects.toThrow(/differs from the one/);
  });

  it("keeps nothing of a migration that fails halfway", async () => {
    const file = await migrated();
    await expect(openDatabase(file, later("CREATE TABLE Note (text TEXT); NONSENSE"))).rejects.toThrow(/^Cannot open/);
    await migrated(later("CREATE TABLE Note (text TEXT)"), file);
  });

  it("keeps the rows that refer to a table which a migration rebuilds", async () => {
    const folder = aFolder();
    const store = await openStore(folder, quiet);
    await store.recorder.begin(newExecution("kept"));
    await store.close();
    const rebuild = later(
      "CREATE TABLE Copy AS SELECT * FROM Execution; DROP TABLE Execution; ALTER TABLE Copy RENAME TO Execution",
    );
    const db = await openDatabase(join(folder, DATABASE_FILE), rebuild);
    expect(await db.document.count()).toBe(1);
    await db.$disconnect();
  });
});
