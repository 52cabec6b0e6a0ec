import type { Sample } from "../contract";
import type { Database } from "./database";
import type { Span } from "./pruner";
import { decodeSamples, encodeSamples } from "./sample-codec";
import { telling } from "./thin-samples";

const HOUR_MS = 3_600_000;
/** A chart breaks its line at a gap of a fiftieth of the run, so the samples that stay are closer than that. */
const STRETCHES_A_RUN = 72;
const LONGEST_STRETCH_MS = 20 * 60_000;

/** A sample a second is 5 to 10 MiB a day for each container. This thins the old ones of long runs, to one row an hour. */
export class SampleRoller {
  constructor(private readonly db: Database) {}

  /** Rolls up the whole hours in a span, of observed runs that lasted `shortestMs`. It pauses after each hour of a run. */
  async *rollUp({ after, before }: Span, shortestMs: number, now: number): AsyncGenerator<void> {
    const [from, to] = [Math.ceil(after / HOUR_MS) * HOUR_MS, Math.floor(before / HOUR_MS) * HOUR_MS];
    const runs = await this.db.$queryRaw<{ id: string; lengthMs: bigint }[]>`
      SELECT id, CAST(coalesce(finishedAt, ${now}) - createdAt AS INTEGER) AS lengthMs FROM Execution
      WHERE kind = 'observed' AND createdAt < ${to} AND coalesce(finishedAt, ${now}) > max(${from}, createdAt + ${shortestMs})`;
    for (const { id, lengthMs } of runs) {
      const hours = await this.db.$queryRaw<{ first: bigint; last: bigint }[]>`
        SELECT min(seq) AS first, max(seq) AS last FROM SampleChunk
        WHERE executionId = ${id} AND lastAt >= ${from} AND lastAt < ${to}
        GROUP BY lastAt / CAST(${HOUR_MS} AS INTEGER) HAVING count(*) > 1 AND count(*) = max(seq) - min(seq) + 1`;
      const stretchMs = Math.min(LONGEST_STRETCH_MS, Number(lengthMs) / STRETCHES_A_RUN);
      for (const { first, last } of hours) yield await this.merge(id, Number(first), Number(last), stretchMs);
      yield;
    }
  }

  private async merge(executionId: string, first: number, last: number, stretchMs: number): Promise<void> {
    const { db } = this;
    const where = { executionId, seq: { gte: first, lte: last } };
    const chunks = await db.sampleChunk.findMany({ where, select: { json: true }, orderBy: { seq: "asc" } });
    const stretches = new Map<number, Sample[]>();
    for (const sample of chunks.flatMap(({ json }) => decodeSamples(json))) {
      const index = Math.floor(Date.parse(sample.at) / stretchMs);
      const stretch = stretches.get(index) ?? [];
      stretch.push(sample);
      stretches.set(index, stretch);
    }
    const json = encodeSamples([...stretches.values()].flatMap(telling));
    await db.$transaction([
      db.$executeRaw`UPDATE SampleChunk SET json = ${json} WHERE executionId = ${executionId} AND seq = ${last}`,
      db.$executeRaw`DELETE FROM SampleChunk WHERE executionId = ${executionId} AND seq >= ${first} AND seq < ${last}`,
    ]);
  }
}
