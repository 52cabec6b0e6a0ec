import { MarkerSplitter } from "../../util/marker-splitter";

/** The kernel keeps a write of up to this many bytes in one piece, so a longer frame is no frame. */
const MAX_FRAME_BYTES = 4096;
const MORE = "+".charCodeAt(0);

export interface FrameListeners {
  onOutput: (bytes: Buffer) => void;
  /** Null stands for a message that was over the cap. */
  onMessage: (text: string | null) => void;
}

/**
 * Takes a driver's messages out of one stream of its output. A frame is the byte 0x1e, the mark, "+" if the message
 * goes on or else ".", a piece of the message, and a newline. Sharing the stream is what puts a step's end after all of
 * its output.
 */
export class FrameReader {
  private readonly splitter: MarkerSplitter;
  /** Null outside a frame. */
  private frame: Buffer | null = null;
  private pieces: Buffer[] = [];
  private messageBytes = 0;

  constructor(
    mark: string,
    private readonly maxMessageBytes: number,
    private readonly listeners: FrameListeners,
  ) {
    this.splitter = new MarkerSplitter(Buffer.from(`\x1e${mark}`));
  }

  write(chunk: Buffer): void {
    for (let rest: Buffer | null = chunk; rest;)
      rest = this.frame ? this.readFrame(this.frame, rest) : this.readOutput(rest);
  }

  private readOutput(bytes: Buffer): Buffer | null {
    const { before, after } = this.splitter.split(bytes);
    if (before.length > 0) this.listeners.onOutput(before);
    if (after) this.frame = Buffer.alloc(0);
    return after;
  }

  private readFrame(start: Buffer, bytes: Buffer): Buffer | null {
    const all = start.length > 0 ? Buffer.concat([start, bytes]) : bytes;
    const end = all.subarray(0, MAX_FRAME_BYTES).indexOf("\n");
    this.frame = end === -1 && all.length < MAX_FRAME_BYTES ? all : null;
    if (end === -1) return this.frame ? null : all;

    if ((this.messageBytes += end) <= this.maxMessageBytes) this.pieces.push(Buffer.from(all.subarray(1, end)));
    if (all[0] !== MORE) {
      const text = this.messageBytes <= this.maxMessageBytes ? Buffer.concat(this.pieces).toString() : null;
      [this.pieces, this.messageBytes] = [[], 0];
      this.listeners.onMessage(text);
    }
    return all.subarray(end + 1);
  }
}
