import { join } from "node:path";
import { LimitproofError, messageOf } from "../contract";
import { openClient } from "./one-connection";
import { makePrivate } from "./private-files";

/**
 * Keeps a second server out of a data folder. The lock is SQLite's own, on an empty file, so the kernel
 * lets go of it however this process ends. Returns the function that releases it.
 */
export async function lockFolder(folder: string): Promise<() => Promise<void>> {
  const file = join(folder, "server.lock");
  const client = openClient(file);
  try {
    // Whoever can read the file can lock it, and so keep the server from starting.
    makePrivate(file);
    await client.execute("PRAGMA busy_timeout = 0");
    await client.execute("PRAGMA journal_mode = OFF");
    await client.execute("BEGIN EXCLUSIVE");
  } catch (error) {
    client.close();
    if (!/locked|busy/i.test(messageOf(error))) throw error;
    throw new LimitproofError(
      "conflict",
      `Another limitproof is using ${folder}. Stop it, or pass another --data folder.`,
    );
  }
  return async () => {
    await client.execute("ROLLBACK");
    client.close();
  };
}
