import { addAbortListener } from "node:events";
import { MIB } from "../contract";
import type { Streams } from "../engine/process";
import { deferred, type Deferred } from "../util/deferred";

/** The holder's answers are kernel files, so anything longer is a shell gone wrong. */
const MAX_ANSWER_CHARS = MIB;
const MAX_ERROR_CHARS = 500;

export class ChannelClosed extends Error {
  override readonly name = "ChannelClosed";
}

/** Talks to a shell over its standard streams. An answer is some lines, and then a line "=NAME" that ends it. */
export class HolderChannel {
  /** Resolves when the shell has gone, or the connection has. */
  readonly closed: Promise<void>;
  isClosed = false;
  /** The last that the shell wrote to stderr. */
  errors = "";
  private readonly waiting = new Map<string, Deferred<string[]>>();
  private readonly closing = new AbortController();
  private lines: string[] = [];
  private partial = "";
  private answerChars = 0;
  private raw: ((bytes: Buffer) => void) | null = null;

  constructor(private readonly shell: Streams) {
    shell.read((name, bytes) => {
      if (name !== "stdout") this.errors = (this.errors + bytes.toString()).slice(-MAX_ERROR_CHARS);
      else if (this.raw) this.raw(bytes);
      else this.readLines(bytes.toString("latin1"));
    });
    this.closed = shell.closed.then(() => {
      this.isClosed = true;
      this.closing.abort();
      for (const waiter of this.waiting.values()) waiter.reject(new ChannelClosed(this.errors.trim()));
    });
  }

  /** While the shell takes bytes, a request would become part of them, so it is dropped. */
  write(bytes: string | Uint8Array): void {
    if (this.shell.stdin.writable && !this.raw) this.shell.stdin.write(bytes);
  }

  /** Resolves once the connection has taken the bytes, so that a sender goes no faster than the shell reads. */
  send(bytes: Buffer): Promise<unknown> {
    return new Promise((sent) => (this.shell.stdin.writable ? this.shell.stdin.write(bytes, sent) : sent(null)));
  }

  /** Calls the listener if the channel is closed, or closes before the result is disposed of. */
  onClose(listener: (error: ChannelClosed) => void): Disposable {
    return addAbortListener(this.closing.signal, () => listener(new ChannelClosed(this.errors.trim())));
  }

  /** The next answer of that name. */
  expect(name: string): Promise<string[]> {
    const waiter = this.waiting.get(name) ?? deferred<string[]>();
    if (this.isClosed) waiter.reject(new ChannelClosed(this.errors.trim()));
    else this.waiting.set(name, waiter);
    return waiter.promise;
  }

  ask(command: string, name: string): Promise<string[]> {
    this.write(`${command}\n`);
    return this.expect(name);
  }

  /** From now on, stdout is bytes for `onBytes` and no longer answers. Null switches back. */
  switchToBytes(onBytes: ((bytes: Buffer) => void) | null): void {
    [this.lines, this.partial, this.answerChars] = [[], "", 0];
    this.raw = onBytes;
  }

  close(): void {
    this.shell.close();
  }

  private readLines(text: string): void {
    const lines = (this.partial + text).split("\n");
    this.partial = lines.pop() ?? "";
    for (const line of lines) {
      if (!line.startsWith("=")) {
        this.answerChars += line.length + 1;
        this.lines.push(line);
        continue;
      }
      this.waiting.get(line.slice(1))?.resolve(this.lines);
      this.waiting.delete(line.slice(1));
      [this.lines, this.answerChars] = [[], 0];
    }
    if (this.answerChars + this.partial.length > MAX_ANSWER_CHARS) this.close();
  }
}
