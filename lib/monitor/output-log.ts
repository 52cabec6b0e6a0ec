import { isUtf8 } from "node:buffer";
import type { OutputData } from "../contract";
import type { Recording } from "../store/recording";

type Stream = OutputData["stream"];

const GATHER_MS = 40;
/** Past this many switches between the streams in one gathering, each stream's bytes are joined. */
const MAX_SEGMENTS = 32;

/** How many bytes at the end are the start of a character whose rest has not come. */
export function unfinishedUtf8(bytes: Buffer): number {
  for (let back = 1; back <= Math.min(3, bytes.length); back++) {
    const byte = bytes.readUInt8(bytes.length - back);
    if (byte < 0x80) return 0;
    if (byte >= 0xc0) return back < (byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : 2) ? back : 0;
  }
  return 0;
}

/** Turns a program's bytes into output events: capped, gathered, and cut only between characters. */
export class OutputLog {
  truncated = false;
  private closed = false;
  private total = 0;
  private segments: { stream: Stream; at: number; parts: Buffer[] }[] = [];
  private readonly held: Record<Stream, Buffer> = { stdout: Buffer.alloc(0), stderr: Buffer.alloc(0) };
  private timer: NodeJS.Timeout | null = null;

  constructor(
    private readonly recording: Pick<Recording, "addEvent">,
    private readonly maxBytes: number,
    private readonly onLimit: () => void,
  ) {}

  write(stream: Stream, bytes: Buffer): void {
    if (this.truncated || this.closed) return;
    const kept = bytes.subarray(0, this.maxBytes - this.total);
    this.total += kept.length;
    const last = this.segments.at(-1);
    const crowded = this.segments.length >= MAX_SEGMENTS;
    const segment = last?.stream === stream ? last : crowded ? this.segments.at(-2) : undefined;
    if (segment) segment.parts.push(kept);
    else this.segments.push({ stream, at: Date.now(), parts: [kept] });
    this.timer ??= setTimeout(() => this.flush(), GATHER_MS);
    if (kept.length === bytes.length) return;
    this.truncated = true;
    this.onLimit();
  }

  /** Ends it for good. A program that could not be killed goes on writing until its container is removed. */
  close(): void {
    this.closed = true;
    this.end();
  }

  end(): void {
    this.flush();
    for (const stream of ["stdout", "stderr"] as const) {
      // The cap can fall inside a character, whose first bytes would then read as damage.
      if (!this.truncated) this.emit(stream, this.held[stream], Date.now());
      this.held[stream] = Buffer.alloc(0);
    }
  }

  flush(): void {
    clearTimeout(this.timer ?? undefined);
    this.timer = null;
    for (const { stream, at, parts } of this.segments) {
      const bytes = Buffer.concat([this.held[stream], ...parts]);
      const whole = bytes.length - unfinishedUtf8(bytes);
      this.held[stream] = bytes.subarray(whole);
      this.emit(stream, bytes.subarray(0, whole), at);
    }
    this.segments = [];
  }

  private emit(stream: Stream, bytes: Buffer, at: number): void {
    if (bytes.length === 0) return;
    const exact = isUtf8(bytes) ? {} : { base64: bytes.toString("base64") };
    this.recording.addEvent({ type: "output", data: { stream, text: bytes.toString(), ...exact } }, at);
  }
}
