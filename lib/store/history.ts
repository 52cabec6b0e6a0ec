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
import { historyQuery } from "./history-query";
import { parseDocument } from "./rows";

/** Lists and counts executions. `owner`, when given, hides those of every other caller. */
export class History {
  constructor(private readonly db: Database) {}

  async list(
    query: HistoryFilter & { limit: number; cursor?: string },
    owner?: string,
  ): Promise<Page<ExecutionSummary>> {
    const { from, seq } = historyQuery(query, owner);
    const before = query.cursor ? Prisma.sql`AND ${seq} < ${parseInt(query.cursor)}` : Prisma.empty;
    const rows = await this.db.$queryRaw<{ seq: number | bigint; json: Uint8Array }[]>`
      SELECT page.seq, d.json FROM (
        SELECT e.seq, e.id FROM ${from} ${before} ORDER BY ${seq} DESC LIMIT ${query.limit + 1}
      ) page CROSS JOIN Document d ON d.executionId = page.id ORDER BY page.seq DESC`;
    const page = rows.slice(0, query.limit);
    const nextCursor = rows.length > query.limit ? String(page.at(-1)?.seq) : null;
    return { items: page.map((row) => parseDocument(row.json)), nextCursor };
  }

  async count(filter: HistoryFilter, owner?: string): Promise<Omit<HistoryTotals, "gaps">> {
    const rows = await this.db.$queryRaw<{ assurance: Assurance; count: number | bigint }[]>`
      SELECT e.assurance, count(*) AS count FROM ${historyQuery(filter, owner).from} GROUP BY e.assurance`;
    const byAssurance = Object.fromEntries(assuranceSchema.options.map((name) => [name, 0])) as Record<
      Assurance,
      number
    >;
    for (const row of rows) byAssurance[row.assurance] = Number(row.count);
    return { total: rows.reduce((sum, row) => sum + Number(row.count), 0), byAssurance };
  }
}
