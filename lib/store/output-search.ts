import { setImmediate as yieldToOthers } from "node:timers/promises";
import { KIB } from "../contract";
import type { Database } from "./database";
import { Prisma } from "./generated/client";
import { contains } from "./text-search";

const { sql, raw } = Prisma;

/** Longer output gets no second copy and no index, which would delay its result and crowd out history. */
export const MOST_INDEXED_BYTES = 32 * KIB;

const OUTPUT_EVENTS = raw("Event WHERE executionId = Execution.id AND type = 'output'");
/** SQLite's text ends at a NUL, so each is replaced. Escaped backslashes are respelled first, lest one start a false NUL. */
const EVENT_TEXT = raw(String.raw`replace(replace(json, '\\', '\u005c'), '\u0000', '\ufffd') ->> 'text'`);
const streamText = (stream: string): Prisma.Sql =>
  sql`(SELECT group_concat(${EVENT_TEXT}, '' ORDER BY seq) FROM ${OUTPUT_EVENTS} AND json ->> 'stream' = ${stream})`;
/** Of the row `Execution`. Each stream is joined by itself, since a text can lie across events. */
const OUTPUT_TEXT = sql`concat_ws(char(10), ${streamText("stdout")}, ${streamText("stderr")})`;

/** Indexes the output of executions that have finished, and whose events are all written. */
export function indexOutputWrites(ids: readonly string[]): Prisma.Sql[] {
  if (ids.length === 0) return [];
  const waiting = sql`id IN (SELECT value FROM json_each(${JSON.stringify(ids)})) AND NOT outputIndexed`;
  const bytes = sql`(SELECT total(octet_length(json)) FROM ${OUTPUT_EVENTS})`;
  return [
    sql`INSERT INTO Output (executionSeq, text) SELECT seq, ${OUTPUT_TEXT} FROM Execution
      WHERE ${waiting} AND ${bytes} BETWEEN 1 AND ${MOST_INDEXED_BYTES}`,
    sql`UPDATE Execution SET outputIndexed = true WHERE ${waiting} AND ${bytes} <= ${MOST_INDEXED_BYTES}`,
  ];
}

/**
 * Reads the output that has no index, being long or unfinished, of the executions that meet `where`. Gives the `seq` of
 * the newest that hold the text, up to `most`.
 */
export async function scanUnindexed(db: Database, where: Prisma.Sql, text: string, most: number): Promise<number[]> {
  const candidates = await db.$queryRaw<{ seq: number | bigint }[]>`
    SELECT seq FROM Execution WHERE NOT outputIndexed AND ${where} AND EXISTS (SELECT 1 FROM ${OUTPUT_EVENTS})
    ORDER BY seq DESC`;
  const found: number[] = [];
  for (const { seq } of candidates) {
    if (found.length >= most) break;
    // SQLite answers without ever leaving the event loop, which would starve every live gauge.
    await yieldToOthers();
    const hits = await db.$queryRaw<unknown[]>`
      SELECT 1 FROM (SELECT ${OUTPUT_TEXT} AS text FROM Execution WHERE seq = ${seq}) s WHERE ${contains(text)}`;
    if (hits.length > 0) found.push(Number(seq));
  }
  return found;
}
