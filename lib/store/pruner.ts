import { MIB } from "../contract";
import { emptyLog, type Database } from "./database";
import { Prisma } from "./generated/client";

/** SQLite blocks the event loop while it works, so every call here does a bounded share. */
const BATCH = { executions: 50, bytes: 16 * MIB, chunks: 2000, events: 2000, pages: 1000, indexPages: 200 };
/** Of a running container, this many changes of verdict or limits are kept however old they are. */
const KEPT_CHANGES = 100;

/** About how much the execution `e` takes. */
const BYTES = Prisma.sql`(SELECT total(octet_length(json)) FROM Document WHERE executionId = e.id)
  + (SELECT total(octet_length(json)) FROM Event WHERE executionId = e.id)
  + (SELECT total(octet_length(json)) FROM SampleChunk WHERE executionId = e.id)
  + (SELECT total(octet_length(text)) FROM Output WHERE executionSeq = e.seq)
  + (SELECT total(length(content)) FROM Artifact WHERE executionId = e.id)
  + (SELECT total(length(content)) FROM Stdin WHERE executionId = e.id)`;

/** The times between two others, which are both left out. */
export interface Span {
  after: number;
  before: number;
}

export function between({ after, before }: Span): { gt: Date; lt: Date } {
  return { gt: new Date(after), lt: new Date(before) };
}

/** The queries with which retention measures and shrinks the database. */
export class Pruner {
  constructor(private readonly db: Database) {}

  /** `usedBytes` leaves out the free pages, which new rows take first, and workspaces, which have a quota of their own. */
  async size(): Promise<{ usedBytes: number; freeBytes: number; fileBytes: number }> {
    const [row] = await this.db.$queryRaw<{ pages: bigint; free: bigint; bytes: bigint; workspaces: number }[]>`
      SELECT page_count AS pages, freelist_count AS free, page_size AS bytes,
        (SELECT total(length(c.bytes)) FROM WorkspaceChunk c) AS workspaces
      FROM pragma_page_count, pragma_freelist_count, pragma_page_size`;
    const [pages, free, bytes] = [Number(row?.pages), Number(row?.free), Number(row?.bytes)];
    return {
      usedBytes: (pages - free) * bytes - Number(row?.workspaces),
      freeBytes: free * bytes,
      fileBytes: pages * bytes,
    };
  }

  async isEmpty(): Promise<boolean> {
    return (await this.db.execution.findFirst({ select: { seq: true } })) === null;
  }

  countEnded(flagged: boolean, span: Span): Promise<number> {
    return this.db.execution.count({ where: { flagged, finishedAt: between(span) } });
  }

  countWorkspaces(lastUsed: Span): Promise<number> {
    return this.db.workspace.count({ where: { usedAt: between(lastUsed) } });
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

  /** Removes the oldest few that ended in a span, and records the period. Returns how many. */
  async removeEnded(flagged: boolean, { after, before }: Span): Promise<number> {
    const { db } = this;
    type Row = { id: string; createdAt: bigint; endedAt: bigint; sourceId: bigint; bytes: number };
    const oldest = await db.$queryRaw<Row[]>`
      SELECT e.id, e.createdAt + 0 AS createdAt, e.finishedAt + 0 AS endedAt, e.sourceId, ${BYTES} AS bytes
      FROM Execution e WHERE e.flagged = ${flagged} AND e.finishedAt > ${after} AND e.finishedAt < ${before}
      ORDER BY e.finishedAt LIMIT ${BATCH.executions}`;
    // Deleted rows are overwritten, so their size counts as well as their number.
    let bytes = 0;
    const rows = oldest.filter((row, index) => (bytes += Number(row.bytes)) <= BATCH.bytes || index === 0);
    if (rows.length === 0) return 0;
    const from = Math.min(...rows.map((row) => Number(row.createdAt)));
    const to = Math.max(...rows.map((row) => Number(row.endedAt)));
    const sources = Prisma.join(rows.map((row) => row.sourceId));
    await db.$transaction([
      db.execution.deleteMany({ where: { id: { in: rows.map((row) => row.id) } } }),
      db.$executeRaw`DELETE FROM Source WHERE id IN (${sources})
        AND NOT EXISTS (SELECT 1 FROM Execution WHERE sourceId = Source.id)`,
      // One period covers all that has been pruned.
      db.$executeRaw`INSERT INTO PrunedPeriod (id, "from", "to", stillIndexed) VALUES (1, ${from}, ${to}, 1)
        ON CONFLICT (id) DO UPDATE SET "from" = min("from", excluded."from"), "to" = max("to", excluded."to"),
          stillIndexed = stillIndexed + excluded.stillIndexed`,
    ]);
    return rows.length;
  }

  /**
   * Rewrites the trigram indexes if they have pieces of removed text, and yields after each share of the work. FTS5's
   * own `secure-delete` option is no use: in SQLite 3.45 an index fails its integrity check after such deletions.
   */
  async *cleanIndex(): AsyncGenerator<void> {
    const { db } = this;
    if ((await db.prunedPeriod.count({ where: { stillIndexed: { gt: 0 } } })) === 0) return;
    const changes = (): Prisma.PrismaPromise<{ count: bigint }[]> => db.$queryRaw`SELECT total_changes() AS count`;
    for (const index of ["SourceTrigrams", "OutputTrigrams"]) {
      // A negative count starts a merge of all segments into one, and a positive one goes on with it.
      for (let pages = -BATCH.indexPages; ; pages = BATCH.indexPages) {
        const [[before], , [after]] = await db.$transaction([
          changes(),
          db.$executeRawUnsafe(`INSERT INTO ${index} (${index}, rank) VALUES ('merge', ${pages})`),
          changes(),
        ]);
        if (Number(after?.count) - Number(before?.count) < 2) break;
        yield;
      }
    }
    await db.prunedPeriod.updateMany({ data: { stillIndexed: 0 } });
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
        SELECT e.seq, e.finishedAt + 0 AS endedAt, ${BYTES} AS bytes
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

  /** Only then does the file shrink, and the log lose its copies of what was removed. */
  emptyLog(): Promise<void> {
    return emptyLog(this.db);
  }
}
