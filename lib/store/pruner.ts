import type { Database } from "./database";
import { Prisma } from "./generated/client";

/** SQLite blocks the event loop while it works, so every call here does a bounded share. */
const BATCH = { executions: 50, chunks: 2000, events: 2000, pages: 1000 };
/** Of a running container, this many changes of verdict or limits are kept however old they are. */
const KEPT_CHANGES = 100;

/** The queries with which retention measures and shrinks the database. */
export class Pruner {
  constructor(private readonly db: Database) {}

  /** `usedBytes` leaves out the free pages, which new rows take first. */
  async size(): Promise<{ usedBytes: number; fileBytes: number }> {
    const [row] = await this.db.$queryRaw<{ pages: bigint; free: bigint; bytes: bigint }[]>`
      SELECT page_count AS pages, freelist_count AS free, page_size AS bytes
      FROM pragma_page_count, pragma_freelist_count, pragma_page_size`;
    const [pages, free, bytes] = [Number(row?.pages), Number(row?.free), Number(row?.bytes)];
    return { usedBytes: (pages - free) * bytes, fileBytes: pages * bytes };
  }

  /** When the oldest finished execution ended, or null if there is none. */
  async oldestEnd(flagged: boolean): Promise<number | null> {
    const where = { flagged, finishedAt: { not: null } };
    const row = await this.db.execution.findFirst({
      where,
      orderBy: { finishedAt: "asc" },
      select: { finishedAt: true },
    });
    return row?.finishedAt?.getTime() ?? null;
  }

  async oldestSample(executionId: string): Promise<number | null> {
    const query = { where: { executionId }, orderBy: { seq: "asc" }, select: { lastAt: true } } as const;
    return (await this.db.sampleChunk.findFirst(query))?.lastAt.getTime() ?? null;
  }

  /** Removes the oldest few that ended before a time, and records the period. Returns how many. */
  async removeEnded(flagged: boolean, before: number): Promise<number> {
    const { db } = this;
    const rows = await db.execution.findMany({
      where: { flagged, finishedAt: { lt: new Date(before) } },
      orderBy: { finishedAt: "asc" },
      select: { id: true, createdAt: true, finishedAt: true, sourceId: true },
      take: BATCH.executions,
    });
    if (rows.length === 0) return 0;
    const from = Math.min(...rows.map((row) => row.createdAt.getTime()));
    const to = Math.max(...rows.map((row) => (row.finishedAt ?? row.createdAt).getTime()));
    const sources = Prisma.join(rows.map((row) => row.sourceId));
    await db.$transaction([
      db.execution.deleteMany({ where: { id: { in: rows.map((row) => row.id) } } }),
      db.$executeRaw`DELETE FROM Source WHERE id IN (${sources})
        AND NOT EXISTS (SELECT 1 FROM Execution WHERE sourceId = Source.id)`,
      // The oldest always go first, so what has been pruned is one period.
      db.$executeRaw`INSERT INTO PrunedPeriod (id, "from", "to") VALUES (1, ${from}, ${to}) ON CONFLICT (id)
        DO UPDATE SET "from" = min("from", excluded."from"), "to" = max("to", excluded."to")`,
    ]);
    return rows.length;
  }

  /** Removes the oldest few samples and events of a running execution, but not its output. Returns how many rows. */
  async trim(executionId: string, startedAt: number, before: number): Promise<number> {
    const { db } = this;
    const counts = await db.$transaction([
      db.$executeRaw`DELETE FROM SampleChunk WHERE rowid IN (
        SELECT id FROM (
          SELECT rowid AS id, lastAt FROM SampleChunk WHERE executionId = ${executionId} ORDER BY seq LIMIT ${BATCH.chunks}
        ) WHERE lastAt < ${before})`,
      db.$executeRaw`DELETE FROM Event WHERE rowid IN (
        SELECT rowid FROM Event
        WHERE executionId = ${executionId} AND offsetMs < ${before - startedAt} AND type NOT IN ('output', 'notice')
          AND seq NOT IN (
            SELECT seq FROM Event WHERE executionId = ${executionId} AND type IN ('verdict', 'limits-changed')
            ORDER BY seq DESC LIMIT ${KEPT_CHANGES})
        ORDER BY seq LIMIT ${BATCH.events})`,
    ]);
    return counts[0] + counts[1];
  }

  async hasNotice(executionId: string, code: string): Promise<boolean> {
    const where = { executionId, type: "notice", json: { contains: JSON.stringify(code) } };
    return (await this.db.event.count({ where })) > 0;
  }

  /** About how much each finished, flagged execution takes, newest first, a few at a time. */
  async *flaggedSizes(): AsyncGenerator<{ endedAt: number; bytes: number }[]> {
    let after = { endedAt: Number.MAX_SAFE_INTEGER, seq: 0 };
    for (;;) {
      const rows = await this.db.$queryRaw<{ seq: bigint; endedAt: bigint; bytes: number }[]>`
        SELECT e.seq, e.finishedAt + 0 AS endedAt,
          (SELECT total(octet_length(json)) FROM Document WHERE executionId = e.id)
          + (SELECT total(octet_length(json)) FROM Event WHERE executionId = e.id)
          + (SELECT total(octet_length(json)) FROM SampleChunk WHERE executionId = e.id)
          + (SELECT total(length(content)) FROM Artifact WHERE executionId = e.id)
          + (SELECT total(length(content)) FROM Stdin WHERE executionId = e.id) AS bytes
        FROM Execution e WHERE e.flagged = 1 AND (e.finishedAt, e.seq) < (${after.endedAt}, ${after.seq})
        ORDER BY e.finishedAt DESC, e.seq DESC LIMIT ${BATCH.executions}`;
      const last = rows.at(-1);
      if (!last) return;
      after = { endedAt: Number(last.endedAt), seq: Number(last.seq) };
      yield rows.map(({ endedAt, bytes }) => ({ endedAt: Number(endedAt), bytes: Number(bytes) }));
    }
  }

  /** Hands some free pages back to the file system. Returns the bytes. */
  async release(): Promise<number> {
    const before = await this.size();
    await this.db.$queryRawUnsafe(`PRAGMA incremental_vacuum(${BATCH.pages})`);
    return before.fileBytes - (await this.size()).fileBytes;
  }

  /** The file shrinks only when the write-ahead log is folded into it. */
  async checkpoint(): Promise<void> {
    await this.db.$queryRawUnsafe("PRAGMA wal_checkpoint(PASSIVE)");
  }
}
