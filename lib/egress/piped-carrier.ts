import { Duplex, type Writable } from "node:stream";
import PQueue from "p-queue";
import type { Process } from "../engine/process";
import { deferred, type Deferred } from "../util/deferred";
import { within } from "../util/timeout";
import type { Carrier, CarrierOptions, Exec } from "./carrier";

/**
 * Marks itself as shell/relay.sh does, and takes over the pipes of process $1. At the end of the program's half, dd says
 * how many bytes that had.
 */
const JOIN = `{ echo 499 >/proc/self/oom_score_adj; } 2>/dev/null
exec 4<"/proc/$1/fd/0" 5>"/proc/$1/fd/1"; kill -9 "$1"; echo joined >&2
dd bs=65536 <&4 5>&- & exec dd bs=65536 >&5 4<&- 2>/dev/null`;
const JOIN_MS = 10_000;
const MAX_TEXT_CHARS = 1024;

/** One of a program's connections, as the streams of a process of its own. */
class PipedConnection extends Duplex {
  readonly joined = deferred();
  private said = "";
  private received = 0;
  private hasEnded = false;

  constructor(private readonly process: Process) {
    super();
    process.stdin.on("error", () => this.destroy());
    void process.closed.then(() => this.destroy());
    process.read((stream, bytes) => this.receive(stream, bytes));
  }

  override _read(): void {
    this.process.setPaused(false);
  }

  override _write(chunk: Buffer, _encoding: BufferEncoding, done: (error?: Error | null) => void): void {
    this.process.stdin.write(chunk, done);
  }

  /** A process's input cannot be closed alone, so the server's end is the end of both halves. */
  override _final(done: () => void): void {
    done();
    this.process.close();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.process.close();
    this.joined.resolve();
    done(error);
  }

  private receive(stream: "stdout" | "stderr", bytes: Buffer): void {
    if (this.hasEnded && stream === "stdout") return void this.destroy();
    if (stream === "stdout") {
      this.received += bytes.length;
      if (!this.push(bytes)) this.process.setPaused(true);
    } else if ((this.said += bytes.toString("latin1")).length > MAX_TEXT_CHARS) return void this.destroy();
    this.joined.resolve();
    // The two streams keep no order between them, so the count can come before the last of the bytes.
    if (this.hasEnded || Number(/^(\d+) bytes?\b/m.exec(this.said)?.[1]) !== this.received) return;
    this.hasEnded = true;
    this.push(null);
  }
}

/** Carries the connections of an image that has only BusyBox. Its relay names a PID for each, on a line. */
export class PipedCarrier implements Carrier {
  private readonly connections = new Set<PipedConnection>();
  /** To start a process costs the engine CPU that no limit of the sandbox bounds, so they start one at a time. */
  private readonly joining = new PQueue({ concurrency: 1 });
  private pong: Deferred<void> | null = null;
  private partial = "";
  private isClosed = false;

  constructor(
    private readonly toRelay: Writable,
    private readonly exec: Exec,
    private readonly options: CarrierOptions,
  ) {}

  read(bytes: Buffer): void {
    const lines = (this.partial + bytes.toString("latin1")).split("\n");
    this.partial = lines.pop() ?? "";
    if (this.partial.length > MAX_TEXT_CHARS) throw new RangeError("A line with no end.");
    for (const line of lines) {
      if (line === "" && this.pong) {
        this.pong.resolve();
        this.pong = null;
        continue;
      }
      const open = this.connections.size + this.joining.size;
      if (!/^\d{1,7}$/.test(line) || open >= this.options.maxOpen) throw new RangeError("A line out of turn.");
      this.options.count();
      // If the engine refuses, the sandbox is ending or has no PID left, and the program's own timeout applies.
      this.joining.add(() => this.join(line)).catch(() => {});
    }
  }

  ping(): Promise<void> {
    this.toRelay.write("\n");
    return (this.pong = deferred()).promise;
  }

  close(): void {
    this.isClosed = true;
    this.joining.clear();
    for (const connection of this.connections) connection.destroy();
  }

  private async join(pid: string): Promise<void> {
    const connection = new PipedConnection(await this.exec(["sh", "-c", JOIN, "sh", pid]));
    this.connections.add(connection.once("close", () => this.connections.delete(connection)));
    this.options.accept(connection);
    if (this.isClosed) connection.destroy();
    await within(JOIN_MS, connection.joined.promise);
  }
}
