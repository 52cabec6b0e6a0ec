import { randomUUID } from "node:crypto";
import type { InStatement, InValue } from "@libsql/client";
import { MIB } from "../contract";
import { Prisma } from "./generated/client";

// Prisma turns a blob into base64 and JSON and back, which takes ten times its size in memory. So a large one goes around
// it: the statement carries a random ticket, which is exchanged for the bytes just before SQLite gets it.

const held = new Map<string, Uint8Array>();

/** Runs `write` with these statements, in which each large blob has been replaced by its ticket. */
export async function withTickets(
  statements: Prisma.Sql[],
  write: (statements: Prisma.Sql[]) => Promise<unknown>,
): Promise<void> {
  const tickets: string[] = [];
  const ticketFor = (value: unknown): unknown => {
    if (!(value instanceof Uint8Array) || value.length < MIB) return value;
    const ticket = randomUUID();
    tickets.push(ticket);
    held.set(ticket, value);
    return ticket;
  };
  try {
    await write(statements.map(({ strings, values }) => Prisma.sql(strings, ...values.map(ticketFor))));
  } finally {
    for (const ticket of tickets) held.delete(ticket);
  }
}

export function withBlobs(statement: InStatement): InStatement {
  if (held.size === 0 || typeof statement === "string" || !Array.isArray(statement.args)) return statement;
  const exchanged = (arg: InValue): InValue => (typeof arg === "string" && held.get(arg)) || arg;
  return { ...statement, args: statement.args.map(exchanged) };
}
