import { LimitproofError, type HistoryFilter } from "../contract";
import { Prisma } from "./generated/client";

const { sql, raw } = Prisma;

const STATUS_COLUMNS = {
  enforced: "enforced",
  "not-enforced": "notEnforced",
  "not-set": "notSet",
  unverified: "unverified",
  "not-applicable": "notApplicable",
} as const;
const EXACT_COLUMNS = ["state", "outcome", "assurance", "engine", "kind", "caller"] as const;

/** Filters that could only give a wrong answer. */
function check({ from, to, verdict, verdictLimit }: HistoryFilter): void {
  if (verdictLimit && !verdict) {
    throw new LimitproofError("invalid-request", "verdictLimit: needs a status to look for; add verdict=not-enforced");
  }
  if (from && to && Date.parse(to) < Date.parse(from)) {
    throw new LimitproofError("invalid-request", "to: is before from; swap them, or check their zones");
  }
}

/** LIKE is quick, but folds the case of ASCII alone. Other letters pass it as wildcards, and GLOB then checks them. */
function contains(text: string): Prisma.Sql {
  // SQLite would end the pattern there. No stored text has one.
  if (text.includes("\0")) return sql`0`;
  const cases = (char: string): string[] =>
    [...new Set([char, char.toLowerCase(), char.toUpperCase()])].filter((form) => [...form].length === 1);
  const foreign = (char: string): boolean => char > "\x7f" && cases(char).length > 1;
  const chars = [...text];
  const like = chars.map((char) => (foreign(char) ? "_" : char.replace(/[\\%_]/, "\\$&"))).join("");
  const quick = sql`text LIKE ${`%${like}%`} ESCAPE '\\'`;
  if (!chars.some(foreign)) return quick;
  const glob = chars.map((char) =>
    cases(char).length > 1 || "*?[".includes(char) ? `[${cases(char).join("")}]` : char,
  );
  return sql`${quick} AND text GLOB ${`*${glob.join("")}*`}`;
}

/**
 * The tables and conditions that select the matching executions as `e`, and the column to order them by.
 * SQL rather than Prisma's filters, whose `contains` would read a user's % and _ as wildcards.
 */
export function historyQuery(filter: HistoryFilter, owner: string | undefined): { from: Prisma.Sql; seq: Prisma.Sql } {
  check(filter);
  // The unary + keeps SQLite off indexes that match most rows, where a plain scan is quicker and already in order.
  const terms = [sql`1`];
  for (const column of EXACT_COLUMNS) {
    if (filter[column] !== undefined) terms.push(sql`+e.${raw(column)} = ${filter[column]}`);
  }
  if (owner !== undefined) terms.push(sql`+e.caller = ${owner}`);
  if (filter.image)
    terms.push(sql`(e.image = ${filter.image} OR e.image BETWEEN ${`${filter.image}:`} AND ${`${filter.image};`})`);
  if (filter.from) terms.push(sql`(e.finishedAt IS NULL OR e.finishedAt >= ${Date.parse(filter.from)})`);
  if (filter.to) terms.push(sql`e.createdAt < ${Date.parse(filter.to)}`);
  if (filter.verdict) {
    const entry = filter.verdictLimit ? `,${filter.verdictLimit},` : ",";
    terms.push(sql`instr(e.${raw(STATUS_COLUMNS[filter.verdict])}, ${entry}) > 0`);
  }
  if (filter.q) terms.push(sql`+e.sourceId IN (SELECT id FROM Source WHERE ${contains(filter.q)})`);
  if (!filter.label) return { from: sql`Execution e WHERE ${Prisma.join(terms, " AND ")}`, seq: sql`e.seq` };

  const [name, ...value] = filter.label.split("=");
  terms.push(sql`l.name = ${name}`);
  if (value.length > 0) terms.push(sql`l.value = ${value.join("=")}`);
  const tables = sql`Label l CROSS JOIN Execution e ON e.seq = l.executionSeq`;
  return { from: sql`${tables} WHERE ${Prisma.join(terms, " AND ")}`, seq: sql`l.executionSeq` };
}
