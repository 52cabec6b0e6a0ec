import {
  LimitproofError,
  OUTPUT_EVENTS,
  outputsOf,
  upgradeEvent,
  type EventBody,
  type Execution,
  type ExecutionEvent,
  type ExecutionSummary,
  type Page,
  type ResolvedRequest,
  type Sample,
} from "../contract";
import type { Database } from "./database";
import type { Recorder } from "./recorder";
import type { Recording } from "./recording";
import { parseDocument } from "./rows";
import { decodeSamples } from "./sample-codec";
import { thinSamples } from "./thin-samples";

const CHUNKS_A_READ = 500;
const UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** Reads one execution. What is still in memory is written first, so whatever it returns is stored. */
export class ExecutionReader {
  constructor(
    private readonly db: Database,
    private readonly recorder: Recorder,
  ) {}

  async summary(id: string): Promise<ExecutionSummary | null> {
    await this.settle(id);
    const row = await this.db.document.findUnique({ where: { executionId: id } });
    return row && parseDocument(row.json);
  }

  async get(id: string): Promise<Execution | null> {
    const recording = this.recorder.get(id);
    recording?.includeAmendments();
    if (recording?.execution.kind === "managed" && recording.execution.state === "finished")
      await this.storeEnd(recording);
    else await this.settle(id);
    const select = {
      document: true,
      source: true,
      stdin: { select: { encoding: true } },
      events: { where: { type: { in: [...OUTPUT_EVENTS] } }, orderBy: { seq: "asc" as const } },
    };
    const row = await this.db.execution.findUnique({ where: { id }, select });
    const stdin = row?.stdin ? await this.db.readBlob("SELECT content FROM Stdin WHERE executionId = ?", id) : null;
    // Retention can remove the execution between the two reads.
    if (!row?.document || stdin === undefined) return null;

    const summary = parseDocument(row.document.json);
    const output = outputsOf(
      row.events.map(({ type, json }) => ({ type, data: JSON.parse(json) as unknown }) as EventBody),
    );
    const request: ResolvedRequest = {
      ...summary.request,
      code: summary.codeSha256 === null ? null : row.source.text,
      stdin: stdin ? UTF8.decode(stdin) : "",
      stdinEncoding: row.stdin?.encoding === "base64" ? "base64" : "utf8",
    };
    return { ...summary, request, ...output };
  }

  async stdinBytes(id: string): Promise<number> {
    const [row] = await this.db.$queryRaw<
      { bytes: bigint }[]
    >`SELECT length(content) AS bytes FROM Stdin WHERE executionId = ${id}`;
    return Number(row?.bytes ?? 0);
  }

  findByIdempotencyKey(
    caller: string,
    idempotencyKey: string,
  ): Promise<{ id: string; requestDigest: string | null } | null> {
    const where = { caller_idempotencyKey: { caller, idempotencyKey } };
    return this.db.execution.findUnique({ where, select: { id: true, requestDigest: true } });
  }

  /** The cursor is the `seq` of the last event seen. */
  async events(id: string, { cursor = "0", limit }: { cursor?: string; limit: number }): Promise<Page<ExecutionEvent>> {
    await this.settle(id);
    const where = { executionId: id, seq: { gt: Math.min(parseInt(cursor), 2 ** 31 - 1) } };
    const rows = await this.db.event.findMany({ where, orderBy: { seq: "asc" }, take: limit + 1 });
    const items = rows
      .slice(0, limit)
      .map(({ seq, offsetMs, type, json }) => upgradeEvent({ seq, offsetMs, type, data: JSON.parse(json) as unknown }));
    return { items, nextCursor: rows.length > limit ? String(items.at(-1)?.seq) : null };
  }

  /** The cursor is a chunk and a place in it. */
  async samples(id: string, { cursor = "0", limit }: { cursor?: string; limit: number }): Promise<Page<Sample>> {
    const [firstSeq = 0, skip = 0] = cursor.split("-").map(Number);
    const items: Sample[] = [];
    for await (const chunk of this.chunks(id, Math.min(firstSeq, 2 ** 31 - 1) - 1)) {
      for (let index = chunk.seq === firstSeq ? skip : 0; index < chunk.samples.length; index++) {
        if (items.length === limit) return { items, nextCursor: `${chunk.seq}-${index}` };
        items.push(chunk.samples[index] as Sample);
      }
    }
    return { items, nextCursor: null };
  }

  /** Every sample after a chunk, thinned to about `points`, and the chunk to go on from. */
  async thinnedSamples(id: string, points: number, afterSeq = 0): Promise<{ items: Sample[]; lastSeq: number }> {
    const thinned: Sample[] = [];
    let stretch: Sample[] = [];
    let lastSeq = afterSeq;
    for await (const chunk of this.chunks(id, afterSeq)) {
      lastSeq = chunk.seq;
      // A run of weeks is thinned stretch by stretch, so that it is never whole in memory.
      if (stretch.push(...chunk.samples) < 20 * points) continue;
      thinned.push(...thinSamples(stretch, points));
      stretch = [];
    }
    const rest = thinned.length > 0 ? thinSamples(stretch, Math.ceil(stretch.length / 20)) : stretch;
    return { items: thinSamples([...thinned, ...rest], points), lastSeq };
  }

  async artifact(executionId: string, path: string): Promise<Uint8Array<ArrayBuffer> | null> {
    const row = await this.db.artifact.findUnique({ where: { executionId_path: { executionId, path } } });
    return row?.content ?? null;
  }

  private async *chunks(executionId: string, afterSeq: number): AsyncGenerator<{ seq: number; samples: Sample[] }> {
    await this.settle(executionId);
    for (let seq = afterSeq, full = true; full;) {
      const where = { executionId, seq: { gt: seq } };
      const select = { seq: true, json: true };
      const rows = await this.db.sampleChunk.findMany({ where, select, orderBy: { seq: "asc" }, take: CHUNKS_A_READ });
      for (const row of rows) yield { seq: (seq = row.seq), samples: decodeSamples(row.json) };
      full = rows.length === CHUNKS_A_READ;
    }
  }

  /** What is stored of it would say that it still runs, and the usual "try again" would run its code a second time. */
  private async storeEnd(recording: Recording): Promise<void> {
    await this.recorder.flush([recording]).catch((error: unknown) => {
      if (!(error instanceof LimitproofError)) throw error;
      const message = `Execution ${recording.execution.id} has ended, but the data folder's disk is too full to store its result. Free some space, and fetch it by that id.`;
      throw new LimitproofError(error.code, message);
    });
  }

  private async settle(id: string): Promise<void> {
    const recording = this.recorder.get(id);
    // With a full disk, what is already stored can still be read.
    if (recording) await this.recorder.flush([recording]).catch(() => {});
  }
}
