import { Duplex } from "node:stream";
import { FRAME, MAX_DATA_BYTES, WINDOW, type Frame } from "./frames";

export type Send = (kind: number, count?: number, data?: Buffer, sent?: () => void) => void;

/** One of a program's connections, as frames carry it. Each side sends only what the other has room for. */
export class FramedConnection extends Duplex {
  /** Null is the end. */
  private readonly arrived: (Buffer | null)[] = [];
  private wanted = false;
  private unacknowledged = 0;
  private consumed = 0;
  private room = WINDOW.inward;
  private whenRoom: (() => void) | null = null;
  private relayEnded = false;
  private relayClosed = false;

  constructor(private readonly send: Send) {
    super();
  }

  /** It throws at a frame that the relay had no right to send. */
  receive({ kind, count, data }: Frame): void {
    if (kind === FRAME.reset) {
      this.relayClosed = true;
      this.destroy();
    } else if (kind === FRAME.ack && count > 0 && this.room + count <= WINDOW.inward) {
      const resume = this.whenRoom;
      [this.room, this.whenRoom] = [this.room + count, null];
      resume?.();
    } else if (kind === FRAME.end && !this.relayEnded) {
      this.relayEnded = true;
      this.arrived.push(null);
    } else if (kind === FRAME.data && !this.relayEnded && this.unacknowledged++ < WINDOW.outward) {
      this.arrived.push(data);
    } else throw new RangeError("A frame out of turn.");
    this.deliver();
  }

  override _read(): void {
    this.wanted = true;
    this.deliver();
  }

  override _write(chunk: Buffer, encoding: BufferEncoding, done: () => void): void {
    if (chunk.length === 0) return done();
    if (this.room === 0) return void (this.whenRoom = () => this._write(chunk, encoding, done));
    const [data, rest] = [chunk.subarray(0, MAX_DATA_BYTES), chunk.subarray(MAX_DATA_BYTES)];
    this.room--;
    this.send(FRAME.data, data.length, data, () => (this.destroyed ? done() : this._write(rest, encoding, done)));
  }

  /** HTTP writes a chunk as three pieces, which would each take a frame. */
  override _writev(pieces: { chunk: Buffer }[], done: () => void): void {
    this._write(Buffer.concat(pieces.map(({ chunk }) => chunk)), "binary", done);
  }

  override _final(done: () => void): void {
    this.send(FRAME.end);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    if (!this.relayClosed && !(this.relayEnded && this.writableFinished)) this.send(FRAME.reset);
    done(error);
  }

  private deliver(): void {
    while (this.wanted && this.arrived.length > 0 && !this.destroyed) {
      const data = this.arrived.shift();
      this.wanted = false;
      // The acknowledgement waits for the event loop, so that a stream of tiny frames cannot keep that from turning.
      if (data && this.consumed++ === 0) setImmediate(() => this.acknowledge());
      if (this.push(data)) this.wanted = true;
    }
  }

  private acknowledge(): void {
    if (!this.destroyed) this.send(FRAME.ack, this.consumed);
    this.unacknowledged -= this.consumed;
    this.consumed = 0;
  }
}
