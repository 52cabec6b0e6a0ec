import type { ExecutionSummary, HistoryFilter, HistoryTotals, Page, TotalsQuery } from "../contract";
import type { Database } from "./database";
import { Prisma } from "./generated/client";
import { historyQuery, searchTerm, type HistorySql } from "./history-query";
import { countAll, countGroups } from "./history-totals";
import { scanUnindexed } from "./output-search";
import { parseDocument } from "./rows";

const { sql, empty } = Prisma;
const all = (parts: Prisma.Sql[]): Prisma.Sql => Prisma.join([empty, ...parts], " ");

const withLabels = ({ where, labelled }: HistorySql): Prisma.Sql =>
  sql`${where} ${all(labelled.map((seqs) => sql`AND seq IN (${seqs})`))}`;

const NEWEST_FEW = 1000;
const LISTED_COMMAND_CHARS = 4096;

/** Cuts a long command, and ends it in an ellipsis. */
export function shortRow(execution: ExecutionSummary): ExecutionSummary {
  const { request } = execution;
  const command: string[] = [];
  let room = LISTED_COMMAND_CHARS;
  for (const word of request.command ?? []) {
    if (word.length > room) {
      // Through bytes, since a slice of a string keeps the whole of it in memory.
      command.push(Buffer.from(`${word.slice(0, Math.max(room, 0))}…`).toString());
      return { ...execution, request: { ...request, command } };
    }
    command.push(word);
    room -= word.length + 1;
  }
  return execution;
}

/** Lists and counts executions. `owner`, when given, hides those of every other caller. */
export class History {
  constructor(private readonly db: Database) {}

  async list(
    query: HistoryFilter & { limit: number; cursor?: string },
    owner?: string,
    asRow = (execution: ExecutionSummary): ExecutionSummary => execution,
  ): Promise<Page<ExecutionSummary>> {
    const { where, labelled } = historyQuery(query, owner);
    const before = query.cursor ? parseInt(query.cursor) : Number.MAX_SAFE_INTEGER;
    const among = withLabels({ where: sql`${where} AND seq < ${before}`, labelled });
    const scanned = await this.scan(query, among, query.limit + 1);
    // SQLite merges the two in order and stops at a full page, where a join would look up every labelled row.
    const alsoLabelled = all(labelled.map((seqs) => sql`INTERSECT ${seqs} AND executionSeq < ${before}`));
    const read = (found: Prisma.Sql): Promise<{ seq: number | bigint; json: Uint8Array }[]> => this.db.$queryRaw`
      SELECT page.seq, d.json FROM (
        SELECT seq FROM Execution WHERE ${where} AND seq < ${before} AND ${found} ${alsoLabelled}
        ORDER BY 1 DESC LIMIT ${query.limit + 1}
      ) page CROSS JOIN Execution e ON e.seq = page.seq CROSS JOIN Document d ON d.executionId = e.id
      ORDER BY page.seq DESC`;
    // Common text fills a page from the newest few, where the index would first read every match.
    const newest = sql`seq > min(${before}, (SELECT max(seq) FROM Execution)) - ${NEWEST_FEW}`;
    const quick = query.q ? await read(sql`${newest} AND ${searchTerm(query, scanned, "row")}`) : [];
    const rows = quick.length > query.limit ? quick : await read(searchTerm(query, scanned, "index"));
    const page = rows.slice(0, query.limit);
    const nextCursor = rows.length > query.limit ? String(page.at(-1)?.seq) : null;
    return { items: page.map((row) => asRow(parseDocument(row.json))), nextCursor };
  }

  async count(query: TotalsQuery, owner?: string): Promise<Omit<HistoryTotals, "gaps">> {
    const among = withLabels(historyQuery(query, owner));
    const where = sql`${among} AND ${searchTerm(query, await this.scan(query, among, Infinity), "index")}`;
    const totals = await countAll(this.db, where);
    return query.groupBy ? { ...totals, groups: await countGroups(this.db, where, query.groupBy) } : totals;
  }

  private async scan({ q, searchIn = "code" }: HistoryFilter, among: Prisma.Sql, most: number): Promise<number[]> {
    return q && searchIn !== "code" ? scanUnindexed(this.db, among, q, most) : [];
  }
}
