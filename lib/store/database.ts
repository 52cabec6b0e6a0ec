import { existsSync, writeFileSync } from "node:fs";
import type { Client } from "@libsql/client";
import { LimitproofError, messageOf } from "../contract";
import { packagePath } from "../util/package-path";
import { PrismaClient } from "./generated/client";
import { applyMigrations, pendingMigrations } from "./migrate";
import { BUSY_MS, OneConnection, openClient } from "./one-connection";
import { makePrivate, PRIVATE_MODE } from "./private-files";
import { isStorageFailure } from "./storage-error";

export type Database = PrismaClient & {
  /** Rows that are read without Prisma, which would make several copies of each blob. */
  readRows(sql: string, ...args: (string | number)[]): Promise<ArrayLike<unknown>[]>;
  /** The first value of such a query. */
  readBlob(sql: string, ...args: (string | number)[]): Promise<ArrayBuffer | undefined>;
};

export const DATABASE_FILE = "limitproof.db";

/** Marks a file whose free space holds nothing that was deleted. */
const MARK_CLEAN = "user_version = 1";

/** These can only be chosen for an empty file. In any other they would be a write, which a full disk refuses. */
const FORMAT = [
  // A search of common code reads every source, and half as many pages make it a third quicker.
  "page_size = 8192",
  // It lets retention hand space back.
  "auto_vacuum = INCREMENTAL",
  MARK_CLEAN,
];

const SETTINGS = [
  "journal_mode = WAL",
  // A commit returns once it is on the disk, so that whatever was answered survives a power cut.
  "synchronous = FULL",
  // On macOS a plain fsync leaves the data in the drive's cache. Other systems ignore these two.
  "fullfsync = ON",
  "checkpoint_fullfsync = ON",
  // Deleted rows are overwritten with zeros.
  "secure_delete = ON",
  "journal_size_limit = 8388608",
];

/** Version 0.1.0 left deleted text in the file, which only a rewrite removes. Without room, the next start tries again. */
async function cleanOnce(client: Client): Promise<void> {
  if ((await client.execute("PRAGMA user_version")).rows[0]?.[0] !== 0) return;
  await client
    .executeMultiple(`VACUUM; PRAGMA ${MARK_CLEAN}; PRAGMA wal_checkpoint(TRUNCATE)`)
    .catch((error: unknown) => {
      if (!isStorageFailure(error)) throw error;
    });
}

export async function openDatabase(file: string, migrations = packagePath("prisma", "migrations")): Promise<Database> {
  // SQLite would make the file readable by all. It gives its other files the mode of this one.
  if (!existsSync(file)) writeFileSync(file, "", { mode: PRIVATE_MODE });
  const client = openClient(file);
  try {
    makePrivate(file, `${file}-wal`, `${file}-shm`);
    const pending = await pendingMigrations(client, migrations);
    const isNew = (await client.execute("PRAGMA page_count")).rows[0]?.[0] === 0;
    for (const setting of [...(isNew ? FORMAT : []), ...SETTINGS]) await client.execute(`PRAGMA ${setting}`);
    await applyMigrations(client, pending);
    await cleanOnce(client);
  } catch (error) {
    client.close();
    throw new LimitproofError("conflict", `Cannot open ${file}: ${messageOf(error)}.`);
  }
  // Transactions wait their turn on the one connection, for longer than Prisma's defaults allow under load.
  const transactionOptions = { maxWait: 120_000, timeout: 120_000 };
  const database = new PrismaClient({ adapter: new OneConnection(client), transactionOptions });
  await database.$connect();
  const readRows: Database["readRows"] = async (sql, ...args) => (await client.execute({ sql, args })).rows;
  const readBlob: Database["readBlob"] = async (...query) =>
    (await readRows(...query))[0]?.[0] as ArrayBuffer | undefined;
  return Object.assign(database, { readRows, readBlob });
}

/**
 * Moves the write-ahead log into the database's file and empties it, since it holds earlier copies of deleted rows.
 * While a backup reads, this does what it can without waiting, for a wait would stop the whole server.
 */
export async function emptyLog(db: Database): Promise<void> {
  await db.$queryRawUnsafe("PRAGMA busy_timeout = 0");
  try {
    await db.$queryRawUnsafe("PRAGMA wal_checkpoint(TRUNCATE)");
  } finally {
    await db.$queryRawUnsafe(`PRAGMA busy_timeout = ${BUSY_MS}`);
  }
}
