import type { Writable } from "node:stream";
import { deferred, type Deferred } from "../util/deferred";
import type { Carrier, CarrierOptions } from "./carrier";
import { FramedConnection } from "./framed-connection";
import { FRAME, frameHeader, frameSplitter, WINDOW, type Frame } from "./frames";

/** So many frames of a connection can still be on their way when the server has closed it. */
const LATE_FRAMES = WINDOW.inward + WINDOW.outward + 2;
/** A relay that talks and never listens would otherwise fill the server's memory with answers. */
const MAX_UNSENT_FRAMES = 10_000;

/** Carries every connection of a sandbox over the standard streams of one relay, in Python or Node. */
export class FramedCarrier implements Carrier {
  readonly read = frameSplitter((frame) => this.take(frame));
  private readonly connections = new Map<number, FramedConnection>();
  private pong: Deferred<void> | null = null;
  private lateFramesLeft = 0;
  private unsent = 0;

  constructor(
    private readonly toRelay: Writable,
    private readonly options: CarrierOptions,
  ) {}

  ping(): Promise<void> {
    this.send(FRAME.ping, 0);
    return (this.pong = deferred()).promise;
  }

  close(): void {
    for (const connection of this.connections.values()) connection.destroy();
  }

  private take(frame: Frame): void {
    const { kind, id } = frame;
    const connection = this.connections.get(id);
    if (this.unsent > MAX_UNSENT_FRAMES) throw new RangeError("The relay does not read.");
    if (kind === FRAME.ping && this.pong) {
      this.pong.resolve();
      this.pong = null;
    } else if (kind === FRAME.open && !connection) this.open(id);
    else if (connection && !connection.destroyed) connection.receive(frame);
    else if (this.lateFramesLeft-- <= 0) throw new RangeError("A frame for no connection.");
  }

  private open(id: number): void {
    const { count, maxOpen, accept } = this.options;
    count();
    this.lateFramesLeft += LATE_FRAMES;
    if (this.connections.size >= maxOpen) return this.send(FRAME.reset, id);
    const connection = new FramedConnection((kind, ...rest) => this.send(kind, id, ...rest));
    this.connections.set(id, connection);
    accept(connection.once("close", () => this.connections.delete(id)));
  }

  private send(kind: number, id: number, count?: number, data?: Buffer, sent?: () => void): void {
    const { toRelay } = this;
    if (!toRelay.writable) return;
    const written = (): void => {
      this.unsent--;
      sent?.();
    };
    this.unsent++;
    toRelay.cork();
    toRelay.write(frameHeader(kind, id, count), data ? undefined : written);
    if (data) toRelay.write(data, written);
    toRelay.uncork();
  }
}
