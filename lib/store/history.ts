import {
  assuranceSchema,
  type Assurance,
  type ExecutionSummary,
  type HistoryFilter,
  type HistoryTotals,
  type Page,
} from "../contract";
import type { Database } from "./database";
import { Prisma } from "./generated/client";
import { parseDocument } from "./rows";

const STATUS_COLUMNS = {
  enforced: "enforced",
  "not-enforced": "notEnforced",
  "not-set": "notSet",
  unverified: "unverified",
  "not-applicable": "notApplicable",
} as const;
const EXACT_COLUMNS = ["state", "outcome", "assurance", "engine", "kind", "caller", "image"] as const;

/** SQL rather than Prisma's filters, whose `contains` would read a user's % and _ as wildcards. */
function where(filter: HistoryFilter, owner: string | undefined): Prisma.Sql {
  const { sql, raw } = Prisma;
  const terms = [sql`1`];
  for (const column of EXACT_COLUMNS) {
    if (filter[column] !== undefined) terms.push(sql`e.${raw(column)} = ${filter[column]}`);
  }
  if (owner !== undefined) terms.push(sql`e.caller = ${owner}`);
  if (filter.from) terms.push(sql`(e.finishedAt IS NULL OR e.finishedAt >= ${Date.parse(filter.from)})`);
  if (filter.to) terms.push(sql`e.createdAt < ${Date.parse(filter.to)}`);
  if (filter.verdict) {
    const entry = filter.verdictLimit ? `,${filter.verdictLimit},` : ",";
    terms.push(sql`instr(e.${raw(STATUS_COLUMNS[filter.verdict])}, ${entry}) > 0`);
  }
  if (filter.label) {
    const [name, ...value] = filter.label.split("=");
    const sameValue = value.length > 0 ? sql`AND value = ${value.join("=")}` : Prisma.empty;
    terms.push(sql`e.id IN (SELECT executionId FROM Label WHERE name = ${name} ${sameValue})`);
  }
  if (filter.q) {
    const pattern = `%${filter.q.replace(/[\\%_]/g, "\\$&")}%`;
    terms.push(sql`e.sourceSha256 IN (SELECT sha256 FROM Source WHERE text LIKE ${pattern} ESCAPE '\\')`);
  }
  return Prisma.join(terms, " AND ");
}

/** Lists and counts executions. `owner`, when given, hides those of every other caller. */
export class History {
  constructor(private readonly db: Database) {}

  async list(
    query: HistoryFilter & { limit: number; cursor?: string },
    owner?: string,
  ): Promise<Page<ExecutionSummary>> {
    const before = query.cursor ? Prisma.sql`AND e.seq < ${parseInt(query.cursor)}` : Prisma.empty;
    const rows = await this.db.$queryRaw<{ seq: number | bigint; json: string }[]>`
      SELECT page.seq, d.json FROM (
        SELECT e.seq, e.id FROM Execution e WHERE ${where(query, owner)} ${before} ORDER BY e.seq DESC LIMIT ${query.limit + 1}
      ) page JOIN Document d ON d.executionId = page.id ORDER BY page.seq DESC`;
    const page = rows.slice(0, query.limit);
    const nextCursor = rows.length > query.limit ? String(page.at(-1)?.seq) : null;
    return { items: page.map((row) => parseDocument(row.json)), nextCursor };
  }

  async count(filter: HistoryFilter, owner?: string): Promise<Omit<HistoryTotals, "gaps">> {
    const rows = await this.db.$queryRaw<{ assurance: Assurance; count: number | bigint }[]>`
      SELECT e.assurance, count(*) AS count FROM Execution e WHERE ${where(filter, owner)} GROUP BY e.assurance`;
    const byAssurance = Object.fromEntries(assuranceSchema.options.map((name) => [name, 0])) as Record<
      Assurance,
      number
    >;
    for (const row of rows) byAssurance[row.assurance] = Number(row.count);
    return { total: rows.reduce((sum, row) => sum + Number(row.count), 0), byAssurance };
  }
}
