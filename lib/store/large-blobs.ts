import { randomUUID } from "node:crypto";
import type { InStatement, InValue } from "@libsql/client";
import { KIB } from "../contract";
import { Prisma, type PrismaClient } from "./generated/client";

// Prisma turns a blob into base64 and JSON and back, which takes ten times its size in memory. So a large one goes around
// it: the statement carries a random ticket, which is exchanged for the bytes just before SQLite gets it.

const held = new Map<string, Uint8Array>();

/** Runs these statements as one transaction, with each large blob replaced by its ticket. */
export async function writeAll(db: PrismaClient, statements: Prisma.Sql[]): Promise<void> {
  const tickets: string[] = [];
  const ticketFor = (value: unknown): unknown => {
    if (!(value instanceof Uint8Array) || value.length < 4 * KIB) return value;
    const ticket = randomUUID();
    tickets.push(ticket);
    held.set(ticket, value);
    return ticket;
  };
  try {
    const all = statements.map(({ strings, values }) => Prisma.sql(strings, ...values.map(ticketFor)));
    await db.$transaction(all.map((statement) => db.$executeRaw(statement)));
  } finally {
    for (const ticket of tickets) held.delete(ticket);
  }
}

export function withBlobs(statement: InStatement): InStatement {
  if (held.size === 0 || typeof statement === "string" || !Array.isArray(statement.args)) return statement;
  const exchanged = (arg: InValue): InValue => (typeof arg === "string" && held.get(arg)) || arg;
  return { ...statement, args: statement.args.map(exchanged) };
}
