import { LimitproofError, type ExecutionSummary } from "../contract";
import type { Logger } from "../util/logger";
import { Serial } from "../util/serial";
import { Signal } from "../util/signal";
import type { Database } from "./database";
import type { Prisma } from "./generated/client";
import { Recording, type NewExecution, type Unwritten } from "./recording";
import { parseDocument } from "./rows";
import { storageError } from "./storage-error";
import { insertWrites, updateWrites } from "./writes";

const URGENT_MS = 100;
const SAMPLES_MS = 10_000;
const RETRY_MS = 1000;

/** The one writer of executions. It gathers the changes of all of them into few transactions. */
export class Recorder {
  /** An execution's document has been stored. */
  readonly stored = new Signal<ExecutionSummary>();
  private readonly recordings = new Map<string, Recording>();
  private readonly urgent = new Set<Recording>();
  private readonly writing = new Serial();
  private readonly samplesTimer = setInterval(() => this.flushQuietly(this.unfinished()), SAMPLES_MS).unref();
  private urgentTimer: NodeJS.Timeout | null = null;
  private failure: unknown = null;
  private closed = false;

  constructor(
    private readonly db: Database,
    private readonly log: Logger,
  ) {}

  /** Takes up again the executions that the last server left unfinished. */
  async resume(): Promise<void> {
    const last = { select: { seq: true }, orderBy: { seq: "desc" }, take: 1 } as const;
    const where = { state: { in: ["queued", "running"] } };
    for (const { id, document } of await this.db.execution.findMany({ where, select: { id: true, document: true } })) {
      const event = await this.db.event.findFirst({ where: { executionId: id }, ...last });
      const chunk = await this.db.sampleChunk.findFirst({
        where: { executionId: id },
        ...last,
        select: { seq: true, lastAt: true },
      });
      if (!document) continue;
      this.track(new Recording(parseDocument(document.json), event?.seq, chunk?.seq, chunk?.lastAt.toISOString()));
    }
  }

  /** Resolves once the execution is stored. */
  async begin(input: NewExecution): Promise<Recording> {
    // New work would only add to what cannot be written.
    if (this.failure instanceof LimitproofError) await this.flush(this.unfinished());
    try {
      await this.write(insertWrites(input));
    } catch (error) {
      throw storageError(error);
    }
    this.stored.emit(input.execution);
    return this.track(new Recording(input.execution));
  }

  /** For an observed container, which nobody waits on and which must be watched even while the disk is full. */
  beginLater(input: NewExecution): Recording {
    const recording = this.track(Recording.toInsert(input));
    this.flushSoon(recording, URGENT_MS);
    return recording;
  }

  get(id: string): Recording | undefined {
    return this.recordings.get(id);
  }

  /** Those whose end is not stored yet. */
  unfinished(): Recording[] {
    return [...this.recordings.values()];
  }

  /** Resolves once all that these recordings held at the call is stored. After a failure it is tried again later. */
  flush(recordings: Recording[]): Promise<void> {
    return this.writing.run(async () => {
      const batch = recordings.flatMap((recording): [Recording, Unwritten][] => {
        this.urgent.delete(recording);
        const taken = recording.take();
        return taken ? [[recording, taken]] : [];
      });
      if (batch.length === 0) return;
      try {
        await this.write(updateWrites(batch));
      } catch (error) {
        for (const [recording, taken] of batch) {
          recording.restore(taken);
          this.flushSoon(recording, RETRY_MS);
        }
        if (this.failure === null) this.log.error({ err: error }, "cannot write to the database; will keep trying");
        throw (this.failure = storageError(error));
      }
      this.failure = null;
      for (const [, { insert, document }] of batch) {
        const stored = document ?? insert?.execution;
        if (stored?.state === "finished") this.recordings.delete(stored.id);
        if (stored) this.stored.emit(stored);
      }
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    clearInterval(this.samplesTimer);
    clearTimeout(this.urgentTimer ?? undefined);
    for (const recording of this.unfinished()) recording.includeAmendments();
    await this.flush(this.unfinished()).catch(() => {});
  }

  private async write(statements: Prisma.Sql[]): Promise<void> {
    await this.db.$transaction(statements.map((statement) => this.db.$executeRaw(statement)));
  }

  private track(recording: Recording): Recording {
    this.recordings.set(recording.execution.id, recording);
    recording.changed.on(({ urgent }) => urgent && this.flushSoon(recording, URGENT_MS));
    return recording;
  }

  private flushSoon(recording: Recording, delayMs: number): void {
    if (this.closed) return;
    this.urgent.add(recording);
    this.urgentTimer ??= setTimeout(() => {
      this.urgentTimer = null;
      this.flushQuietly([...this.urgent]);
    }, delayMs);
  }

  private flushQuietly(recordings: Recording[]): void {
    // flush has logged the failure and planned the next try.
    this.flush(recordings).catch(() => {});
  }
}
