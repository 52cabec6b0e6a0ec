import { KIB, MIB, type EventBody, type OutputData } from "../contract";
import type { ContainerRecord } from "../engine/container";
import type { Engine } from "../engine/engine";
import type { OutputTrimmer } from "../store/output-trimmer";
import type { Recording } from "../store/recording";
import { within } from "../util/timeout";
import { OutputLog, unfinishedUtf8 } from "./output-log";

const STORE_EVERY_MS = 10_000;
/** How long after a container's end its log may still take to arrive. */
const LAST_OUTPUT_MS = 2000;
/** Stored output is dropped an event at a time, so no event is more than about this share of all that is kept. */
const PIECES = 32;
/** Following a log that brings more than this in one round would cost a good part of a core. */
const FLOOD_BYTES = 16 * MIB;
const LINES_OF_A_FLOOD = 5000;

interface Keeping {
  engine: Pick<Engine, "followOutput" | "readLog">;
  trimmer: Pick<OutputTrimmer, "keepLast">;
  recording: Recording;
  record: ContainerRecord;
  /** An earlier server watched this run, and may have stored all that there is room for. */
  resumed: boolean;
}

const sizeOf = ({ text, base64 }: OutputData): number =>
  base64 === undefined ? Buffer.byteLength(text) : Buffer.byteLength(base64, "base64");

/**
 * Stores the last `maxBytes` of an observed container's output. Up to that size it is stored as it comes. After that,
 * the newest waits in memory, and takes the place of the oldest every few seconds and at the end.
 */
export class KeptOutput {
  private readonly log = new OutputLog({ addEvent: (body, at) => this.keep(body, at) }, Infinity, () => {});
  private readonly following = new AbortController();
  private readonly timer = setInterval(() => void this.store(), STORE_EVERY_MS);
  private readonly followed: Promise<void>;
  private readonly pieceBytes: number;
  private waiting: { data: OutputData; at: number | undefined }[] = [];
  /** In all, in `waiting`, since the last event, and since the last round of storing. */
  private readonly bytes = { total: 0, waiting: 0, gathered: 0, round: 0 };
  /** Output was skipped between what is stored and what waits. */
  private skipped = false;
  private flooded = false;
  private storing = Promise.resolve();

  constructor(
    private readonly keeping: Keeping,
    since: Date,
    private readonly maxBytes: number,
  ) {
    this.pieceBytes = Math.min(64 * KIB, Math.ceil(maxBytes / PIECES));
    if (keeping.resumed) this.bytes.total = maxBytes;
    this.followed = this.follow(since);
  }

  /** The container has ended. Resolves once the end of its output is in the recording. */
  async finish(): Promise<void> {
    await within(LAST_OUTPUT_MS, this.followed);
    const behind = this.flooded || (!this.following.signal.aborted && this.bytes.round > this.maxBytes);
    this.following.abort();
    if (behind) await this.readEnd();
    this.log.end();
    await this.store();
  }

  close(): void {
    clearInterval(this.timer);
    this.following.abort();
    void this.store();
  }

  private async follow(since: Date): Promise<void> {
    const { engine, record, recording } = this.keeping;
    const onOutput = (stream: OutputData["stream"], bytes: Buffer): void => {
      if (this.following.signal.aborted) return;
      this.write(stream, bytes);
      this.flooded = (this.bytes.round += bytes.length) > this.maxBytes + FLOOD_BYTES;
      if (this.flooded) this.following.abort();
    };
    try {
      await engine.followOutput(record, since, onOutput, this.following.signal);
    } catch {
      const data = { code: "output-unreadable", message: "Its output could not be read from the engine's log." };
      if (!this.following.signal.aborted) recording.addEvent({ type: "notice", data });
    }
    this.following.abort();
    this.log.end();
  }

  /** Replaces what is kept by the log's last lines, if the engine still has them. */
  private async readEnd(): Promise<void> {
    const { engine, record } = this.keeping;
    const lines = [];
    try {
      const range = { last: LINES_OF_A_FLOOD };
      for await (const line of engine.readLog(record, range, AbortSignal.timeout(LAST_OUTPUT_MS))) lines.push(line);
    } catch {
      return;
    }
    this.log.end();
    [this.waiting, this.bytes.waiting, this.skipped] = [[], 0, true];
    for (const { stream, text } of lines) this.write(stream, Buffer.from(`${text}\n`));
  }

  private write(stream: OutputData["stream"], bytes: Buffer): void {
    for (let start = 0; start < bytes.length; start += this.pieceBytes) {
      const piece = bytes.subarray(start, start + this.pieceBytes);
      this.log.write(stream, piece);
      // A piece of a few bytes may lie inside one character.
      const whole = unfinishedUtf8(bytes.subarray(0, start + piece.length)) === 0;
      if ((this.bytes.gathered += piece.length) < this.pieceBytes || !whole) continue;
      this.bytes.gathered = 0;
      this.log.end();
    }
  }

  private keep(body: EventBody, at: number | undefined): void {
    if (body.type !== "output") return;
    const size = sizeOf(body.data);
    if ((this.bytes.total += size) <= this.maxBytes) return this.keeping.recording.addEvent(body, at);
    this.waiting.push({ data: body.data, at });
    this.bytes.waiting += size;
    for (let oldest; this.bytes.waiting > this.maxBytes && (oldest = this.waiting.shift()); this.skipped = true) {
      this.bytes.waiting -= sizeOf(oldest.data);
    }
  }

  private store(): Promise<void> {
    this.bytes.round = 0;
    return (this.storing = this.storing.then(async () => {
      const { recording, trimmer } = this.keeping;
      const { waiting, skipped } = this;
      if (waiting.length === 0 || recording.execution.state === "finished") return;
      const keptBytes = skipped ? this.bytes.waiting : this.maxBytes;
      [this.waiting, this.bytes.waiting, this.skipped] = [[], 0, false];
      for (const { data, at } of waiting) recording.addEvent({ type: "output", data }, at);
      // On a full disk the recording holds the events, and a later round trims them.
      const trimmed = await trimmer.keepLast(recording, keptBytes).catch(() => false);
      const { truncated, finishedAt } = recording.execution;
      if ((trimmed || skipped) && !truncated && finishedAt === null) recording.noteExit({ truncated: true });
    }));
  }
}
