import { EventEmitter } from "node:events";
import PQueue from "p-queue";
import { formatList, LimitproofError, type ExecutionSummary } from "../contract";
import type { Logger } from "../util/logger";
import type { Database } from "./database";
import type { DiskReserve } from "./disk-reserve";
import { writeAll } from "./large-blobs";
import { Recording, type NewExecution, type Unwritten } from "./recording";
import { parseDocument } from "./rows";
import { storageError } from "./storage-error";
import { workspaceWrites, type WorkspaceChange } from "./workspace-writes";
import { insertWrites, updateWrites } from "./writes";

const URGENT_MS = 100;
const SAMPLES_MS = 10_000;
const RETRY_MS = 1000;
/** A write blocks this process, so thousands of containers are written a few at a time. */
const WRITTEN_AT_ONCE = 200;
const BETWEEN_WRITES_MS = 50;

/** The one writer of executions. It gathers the changes of all of them into few transactions. */
export class Recorder extends EventEmitter<{ stored: [ExecutionSummary] }> {
  /** Each is written in the transaction that stores its execution's end, so that a crash keeps both or neither. */
  readonly workspaceChanges = new Map<Recording, WorkspaceChange>();
  private readonly recordings = new Map<string, Recording>();
  private readonly urgent = new Set<Recording>();
  private readonly writing = new PQueue({ concurrency: 1 });
  private readonly samplesTimer = setInterval(() => this.flushQuietly(this.unfinished()), SAMPLES_MS).unref();
  private urgentTimer: NodeJS.Timeout | null = null;
  private failure: unknown = null;
  private closed = false;

  constructor(
    private readonly db: Database,
    private readonly reserve: DiskReserve,
    private readonly log: Logger,
  ) {
    super();
    // Each open stream of an execution listens.
    this.setMaxListeners(0);
  }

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

  /** Whether the disk has no room for new work, or refuses what is waiting to be written. */
  isStorageFull(): boolean {
    return this.reserve.isFull() || this.failure instanceof LimitproofError;
  }

  /** Resolves once the execution is stored. */
  async begin(input: NewExecution): Promise<Recording> {
    // New work would only add to what cannot be written.
    if (this.failure instanceof LimitproofError) await this.flush(this.unfinished());
    try {
      await writeAll(this.db, insertWrites(input));
    } catch (error) {
      throw storageError(error);
    }
    this.emit("stored", input.execution);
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
    return this.writing.add(async () => {
      const batch = recordings.flatMap((recording): [Recording, Unwritten][] => {
        this.urgent.delete(recording);
        const taken = recording.take();
        return taken ? [[recording, taken]] : [];
      });
      if (batch.length === 0) return;
      const ended = batch.flatMap(([recording, { document }]) => (document?.state === "finished" ? [recording] : []));
      const changes = ended.flatMap((recording) => this.workspaceChanges.get(recording) ?? []);
      // Nobody waits on an observed container, whose samples would soon use the reserve up.
      const promised = ended.some(({ execution }) => execution.kind === "managed");
      try {
        const writes = [...updateWrites(batch), ...changes.flatMap(workspaceWrites)];
        await (promised ? this.reserve.spendOn(() => writeAll(this.db, writes)) : writeAll(this.db, writes));
      } catch (error) {
        for (const [recording, taken] of batch) {
          recording.restore(taken);
          this.flushSoon(recording, RETRY_MS);
        }
        if (this.failure === null) this.log.error({ err: error }, "cannot write to the database; will keep trying");
        throw (this.failure = storageError(error));
      }
      this.failure = null;
      for (const recording of ended) this.workspaceChanges.delete(recording);
      for (const [, { insert, document }] of batch) {
        const stored = document ?? insert?.execution;
        if (stored?.state === "finished") this.recordings.delete(stored.id);
        if (stored) this.emit("stored", stored);
      }
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    clearInterval(this.samplesTimer);
    clearTimeout(this.urgentTimer ?? undefined);
    for (const recording of this.unfinished()) recording.includeAmendments();
    const lost: string[] = [];
    // One by one, so that a result which is too large for the disk does not take the others with it.
    for (const recording of this.unfinished()) {
      const { id, kind, state } = recording.execution;
      if (kind === "managed" && state === "finished") await this.flush([recording]).catch(() => lost.push(id));
    }
    await this.flush(this.unfinished()).catch(() => {});
    if (lost.length === 0) return;
    const message = `The data folder's disk is full or failing, so the result of ${formatList(lost)} is lost. History will say "interrupted".`;
    throw new LimitproofError("storage-full", message);
  }

  private track(recording: Recording): Recording {
    this.recordings.set(recording.execution.id, recording);
    recording.on("changed", ({ urgent }) => urgent && this.flushSoon(recording, URGENT_MS));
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
    const rest = recordings.slice(WRITTEN_AT_ONCE);
    void this.flush(recordings.slice(0, WRITTEN_AT_ONCE))
      // flush has logged the failure and planned the next try.
      .catch(() => {})
      .then(() => rest.length > 0 && setTimeout(() => this.closed || this.flushQuietly(rest), BETWEEN_WRITES_MS));
  }
}
