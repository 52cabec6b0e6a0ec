import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "@libsql/client";
import { sha256 } from "../util/sha256";

export interface Migration {
  name: string;
  sql: string;
  checksum: string;
}

// Prisma's own ledger, so that its tools understand the database.
const LEDGER = `CREATE TABLE IF NOT EXISTS "_prisma_migrations" (
  "id" TEXT PRIMARY KEY NOT NULL, "checksum" TEXT NOT NULL, "finished_at" DATETIME, "migration_name" TEXT NOT NULL,
  "logs" TEXT, "rolled_back_at" DATETIME, "started_at" DATETIME NOT NULL DEFAULT current_timestamp,
  "applied_steps_count" INTEGER UNSIGNED NOT NULL DEFAULT 0)`;

function readMigrations(folder: string): Migration[] {
  return readdirSync(folder)
    .filter((name) => existsSync(join(folder, name, "migration.sql")))
    .sort()
    .map((name) => {
      // A checkout may have changed the line endings.
      const sql = readFileSync(join(folder, name, "migration.sql"), "utf8").replaceAll("\r\n", "\n");
      return { name, sql, checksum: sha256(sql) };
    });
}

/** The migrations still to apply. It only reads, so a database that it refuses is left untouched. */
export async function pendingMigrations(client: Client, folder: string): Promise<Migration[]> {
  const known = readMigrations(folder);
  const ledger = await client.execute("SELECT 1 FROM sqlite_master WHERE name = '_prisma_migrations'");
  if (ledger.rows.length === 0) return known;

  const { rows } = await client.execute("SELECT migration_name, checksum FROM _prisma_migrations");
  const applied = new Map(rows.map((row) => [row.migration_name as string, row.checksum as string]));
  for (const [name, checksum] of applied) {
    const migration = known.find((candidate) => candidate.name === name);
    if (!migration) {
      throw new Error(
        `it was written by a newer limitproof (migration ${name}). Upgrade, or pass another --data folder`,
      );
    }
    if (migration.checksum !== checksum) {
      throw new Error(`migration ${name} differs from the one that was applied to it. Reinstall limitproof`);
    }
  }
  return known.filter((migration) => !applied.has(migration.name));
}

export async function applyMigrations(client: Client, migrations: Migration[]): Promise<void> {
  // Off before BEGIN, where it still takes effect: Prisma rebuilds tables, which would cascade to their children.
  await client.execute("PRAGMA foreign_keys = OFF");
  for (const { name, sql, checksum } of migrations) {
    const entry = `'${randomUUID()}', '${checksum}', '${name}', current_timestamp, 1`;
    await client.executeMultiple(`BEGIN IMMEDIATE; ${LEDGER}; ${sql};
      INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count) VALUES (${entry});
      COMMIT;`);
  }
  await client.execute("PRAGMA foreign_keys = ON");
}
