import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Client } from "@libsql/client";
import { LimitproofError, messageOf } from "../contract";
import { DATABASE_FILE } from "./database";
import { openClient } from "./one-connection";

async function withClient<T>(file: string, use: (client: Client) => Promise<T>): Promise<T> {
  const client = openClient(file);
  try {
    return await use(client);
  } finally {
    client.close();
  }
}

/** A server that opens the copy takes it for long unused, and so deletes nothing of it for its age. */
async function markAsBackup(copy: Client): Promise<void> {
  const { rows } = await copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'Retention'");
  if (rows.length > 0) await copy.execute("UPDATE Retention SET checkedAt = 0");
}

async function checkedCount(copy: Client): Promise<number> {
  const finding = (await copy.execute("PRAGMA integrity_check(1)")).rows[0]?.[0] as string;
  if (finding !== "ok") throw new Error(`the copy fails its integrity check (${finding})`);
  return Number((await copy.execute("SELECT count(*) FROM Execution")).rows[0]?.[0]);
}

/**
 * Copies the database as it is at one instant. It only reads, in a process of its own, so a running server neither
 * waits nor notices. `file` appears only once it is whole and checked.
 */
export async function backUp(dataDir: string, file: string): Promise<{ executions: number; bytes: number }> {
  const source = join(dataDir, DATABASE_FILE);
  if (!existsSync(source)) {
    throw new LimitproofError("not-found", `Cannot find ${source}. Pass the server's --data folder, as its user.`);
  }
  if (existsSync(file)) throw new LimitproofError("conflict", `${file} exists already. Name a new file.`);

  const partial = `${resolve(file)}.${process.pid}.partial`;
  let descriptor: number | undefined;
  try {
    mkdirSync(dirname(partial), { recursive: true });
    descriptor = openSync(partial, "wx", 0o600);
    await withClient(source, (client) => client.execute("VACUUM INTO ?", [partial]));
    await withClient(partial, markAsBackup);
    const executions = await withClient(partial, checkedCount);
    fsyncSync(descriptor);
    renameSync(partial, file);
    return { executions, bytes: statSync(file).size };
  } catch (error) {
    if (descriptor !== undefined) rmSync(partial, { force: true });
    throw new LimitproofError("invalid-request", `Cannot back up to ${file}: ${messageOf(error)}`);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
