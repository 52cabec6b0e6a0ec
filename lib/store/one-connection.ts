import { createClient, type Client, type Config, type InStatement, type Transaction } from "@libsql/client";
import { PrismaLibSql } from "@prisma/adapter-libsql";
import { withBlobs } from "./large-blobs";

/** How long a statement waits for another process's lock. */
export const BUSY_MS = 5000;

export function openClient(file: string): Client {
  return createClient({ url: `file:${encodeURI(file).replace(/[?#]/g, encodeURIComponent)}`, timeout: BUSY_MS });
}

async function beginOn(client: Client): Promise<Transaction> {
  // SQLite rolls back by itself on some errors, a full disk among them, and then refuses a ROLLBACK.
  const rollback = async (): Promise<void> => void (await client.execute("ROLLBACK").catch(() => {}));
  const commit = async (): Promise<void> => {
    try {
      await client.execute("COMMIT");
    } catch (error) {
      await rollback();
      throw error;
    }
  };
  await client.execute("BEGIN IMMEDIATE");
  return { execute: client.execute.bind(client), commit, rollback } as Transaction;
}

/**
 * Prisma's libsql adapter on one connection. The stock client opens another for each transaction and never
 * closes it. The adapter's own mutex keeps other queries out of a transaction.
 */
export class OneConnection extends PrismaLibSql {
  constructor(private readonly client: Client) {
    super({} as Config, { timestampFormat: "unixepoch-ms" });
    client.transaction = () => beginOn(client);
    // This pragma frees one page a step. `execute` takes a single step, and would leave it holding the write lock.
    const execute = client.execute.bind(client);
    client.execute = async (statement: InStatement) => {
      if (typeof statement === "string" || !statement.sql.startsWith("PRAGMA incremental_vacuum")) {
        return execute(withBlobs(statement));
      }
      await client.executeMultiple(statement.sql);
      return execute("SELECT 1");
    };
  }

  override createClient(): Client {
    return this.client;
  }
}
