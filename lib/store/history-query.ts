import { LimitproofError, type HistoryFilter } from "../contract";
import { Prisma } from "./generated/client";
import { LIMIT_BITS } from "./rows";
import { contains, rowsHolding } from "./text-search";

const { sql, raw } = Prisma;

const STATUS_COLUMNS = {
  enforced: "enforced",
  "not-enforced": "notEnforced",
  "not-set": "notSet",
  unverified: "unverified",
  "not-applicable": "notApplicable",
} as const;
const EXACT_COLUMNS = ["state", "outcome", "assurance", "engine", "kind", "caller", "containerName"] as const;
const ANY_LIMIT = -1;

/** Filters that could only give a wrong answer. */
function check({ from, to, verdict, verdictLimit }: HistoryFilter): void {
  if (verdictLimit && !verdict) {
    throw new LimitproofError("invalid-request", "verdictLimit: needs a status to look for; add verdict=not-enforced");
  }
  if (from && to && Date.parse(to) < Date.parse(from)) {
    throw new LimitproofError("invalid-request", "to: is before from; swap them, or check their zones");
  }
}

function labelled(label: string): Prisma.Sql {
  // No name holds a space, so one before the "=" shows that the label was typed with spaces around it.
  const [name, ...value] = label.replace(/^\s*([^=\s]*)\s+(?:(=)\s*|$)/, "$1$2").split("=");
  // A value may end in a space of its own, so one that was typed with a space is looked for both ways.
  const values = [...new Set([value.join("="), value.join("=").trim()])];
  const having = value.length > 0 ? sql`AND value IN (${Prisma.join(values)})` : Prisma.empty;
  return sql`SELECT executionSeq FROM Label WHERE name = ${name} ${having}`;
}

export interface HistorySql {
  /** The conditions on the table Execution, but for the search. */
  where: Prisma.Sql;
  /** For each label that is asked for, a query of the `seq` of the executions that have it. Each ends in a condition. */
  labelled: Prisma.Sql[];
}

/** SQL rather than Prisma's filters, whose `contains` would read a user's % and _ as wildcards. */
export function historyQuery(filter: HistoryFilter, owner: string | undefined): HistorySql {
  check(filter);
  // The unary + keeps SQLite off indexes that match most rows, where a plain scan is quicker and already in order.
  const terms = [sql`1`];
  for (const column of EXACT_COLUMNS) {
    const values = [filter[column] ?? []].flat();
    if (values.length > 0) terms.push(sql`+${raw(column)} IN (${Prisma.join(values)})`);
  }
  if (filter.exitCode === "nonzero") terms.push(sql`exitCode <> 0`);
  else if (filter.exitCode !== undefined) terms.push(sql`exitCode = ${filter.exitCode}`);
  if (filter.id !== undefined) terms.push(sql`id = ${filter.id}`);
  if (owner !== undefined) terms.push(sql`+caller = ${owner}`);
  if (filter.image) {
    terms.push(sql`(image = ${filter.image} OR image BETWEEN ${`${filter.image}:`} AND ${`${filter.image};`})`);
  }
  if (filter.called) {
    terms.push(sql`instr(calledHosts, ${` ${filter.called.trim().toLowerCase().replace(/\.$/, "")} `})`);
  }
  if (filter.refused !== undefined) terms.push(sql`hostRefused = ${filter.refused}`);
  if (filter.to) terms.push(sql`createdAt < ${Date.parse(filter.to)}`);
  if (filter.from) terms.push(sql`(finishedAt IS NULL OR finishedAt >= ${Date.parse(filter.from)})`);
  if (filter.verdict) {
    const bits = filter.verdictLimit ? LIMIT_BITS[filter.verdictLimit] : ANY_LIMIT;
    terms.push(sql`${raw(STATUS_COLUMNS[filter.verdict])} & ${bits}`);
  }
  return { where: Prisma.join(terms, " AND "), labelled: [filter.label ?? []].flat().map(labelled) };
}

/**
 * The condition that `q` makes. `scanned` are the executions whose output holds it, among those with no index. By
 * `index` it finds every match at once, and by `row` it reads each execution that a query comes to.
 */
export function searchTerm(filter: HistoryFilter, scanned: readonly number[], by: "index" | "row"): Prisma.Sql {
  const { q, searchIn = "code" } = filter;
  if (!q) return sql`1`;
  const holds = (table: "Source" | "Output", key: string): Prisma.Sql =>
    by === "index"
      ? sql`+${raw(key)} IN (${rowsHolding(table, q)})`
      : sql`EXISTS (SELECT 1 FROM ${raw(table)} s WHERE s.rowid = ${raw(key)} AND ${contains(q)})`;
  const inCode = holds("Source", "sourceId");
  const inOutput = sql`(${holds("Output", "seq")} OR +seq IN (SELECT value FROM json_each(${JSON.stringify(scanned)})))`;
  return { code: inCode, output: inOutput, all: sql`(${inCode} OR ${inOutput})` }[searchIn];
}
