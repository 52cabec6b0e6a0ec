import { LimitproofError, messageOf } from "../contract";
import { packagePath } from "../util/package-path";
import { PrismaClient } from "./generated/client";
import { applyMigrations, pendingMigrations } from "./migrate";
import { OneConnection, openClient } from "./one-connection";

export type Database = PrismaClient;

export const DATABASE_FILE = "limitproof.db";

/** These can only be chosen for an empty file. In any other they would be a write, which a full disk refuses. */
const FORMAT = [
  // A search of common code reads every source, and half as many pages make it a third quicker.
  "page_size = 8192",
  // It lets retention hand space back.
  "auto_vacuum = INCREMENTAL",
];

const SETTINGS = [
  "journal_mode = WAL",
  // A commit survives the process being killed. A power cut can lose the last ones, but damages nothing.
  "synchronous = NORMAL",
  "journal_size_limit = 8388608",
];

export async function openDatabase(file: string, migrations = packagePath("prisma", "migrations")): Promise<Database> {
  const client = openClient(file);
  try {
    const pending = await pendingMigrations(client, migrations);
    const isNew = (await client.execute("PRAGMA page_count")).rows[0]?.[0] === 0;
    for (const setting of [...(isNew ? FORMAT : []), ...SETTINGS]) await client.execute(`PRAGMA ${setting}`);
    await applyMigrations(client, pending);
  } catch (error) {
    client.close();
    throw new LimitproofError("conflict", `Cannot open ${file}: ${messageOf(error)}.`);
  }
  // Transactions wait their turn on the one connection, for longer than Prisma's defaults allow under load.
  const transactionOptions = { maxWait: 120_000, timeout: 120_000 };
  const database = new PrismaClient({ adapter: new OneConnection(client), transactionOptions });
  await database.$connect();
  return database;
}
