import { appendFileSync, closeSync, openSync, readSync, rmSync } from "node:fs";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { newId } from "./new-id";

/** Up to this much stays in memory, where a full queue of it is no burden. */
const IN_MEMORY_BYTES = 64 * 1024;
const CHUNK_BYTES = 256 * 1024;

/** Bytes that can be read again, whole or piece by piece. */
export class Spooled {
  constructor(
    private readonly readAt: (offset: number, length: number) => Buffer,
    readonly sizeBytes: number,
  ) {}

  static of(bytes: Buffer): Spooled {
    return new Spooled((offset, length) => bytes.subarray(offset, offset + length), bytes.length);
  }

  read(): Buffer {
    return this.readAt(0, this.sizeBytes);
  }

  slice(start: number, length: number): Spooled {
    const sizeBytes = Math.max(0, Math.min(length, this.sizeBytes - start));
    return new Spooled((offset, part) => this.readAt(start + offset, part), sizeBytes);
  }

  *chunks(bytes = CHUNK_BYTES): Generator<Buffer> {
    for (let at = 0; at < this.sizeBytes; at += bytes) yield this.slice(at, bytes).read();
  }

  /** Lets other work in between the pieces of a large one. */
  async sha256(): Promise<string> {
    const hash = createHash("sha256");
    for (const chunk of this.chunks()) {
      hash.update(chunk);
      if (chunk.length === CHUNK_BYTES) await new Promise(setImmediate);
    }
    return hash.digest("hex");
  }
}

/**
 * Keeps large input out of memory, in a file that has no name, so that it is gone however the server ends. It writes
 * at once, so a fast sender cannot pile its bytes up in memory behind a slow disk.
 */
export class Spool implements Disposable {
  sizeBytes = 0;
  private memory: Buffer[] = [];
  private file: number | null = null;
  private closed = false;

  constructor(
    private readonly folder: string,
    private readonly inMemoryBytes = IN_MEMORY_BYTES,
  ) {}

  get onDisk(): boolean {
    return this.file !== null;
  }

  /** Returns the part that was added. */
  append(bytes: Buffer): Spooled {
    if (this.closed) throw new Error("The spool is closed.");
    const start = this.sizeBytes;
    this.memory.push(bytes);
    if ((this.sizeBytes += bytes.length) > this.inMemoryBytes) {
      const file = (this.file ??= this.open());
      for (const part of this.memory.splice(0)) appendFileSync(file, part);
    }
    return this.whole().slice(start, bytes.length);
  }

  whole(): Spooled {
    return new Spooled((offset, length) => this.readAt(offset, length), this.sizeBytes);
  }

  [Symbol.dispose](): void {
    if (this.file !== null && !this.closed) closeSync(this.file);
    this.closed = true;
  }

  private open(): number {
    const path = join(this.folder, `spool-${newId()}`);
    const file = openSync(path, "ax+", 0o600);
    rmSync(path);
    return file;
  }

  private readAt(offset: number, length: number): Buffer {
    if (this.file === null) {
      if (this.memory.length !== 1) this.memory = [Buffer.concat(this.memory)];
      return (this.memory[0] as Buffer).subarray(offset, offset + length);
    }
    const bytes = Buffer.alloc(length);
    // Once closed, the descriptor's number may be another file's.
    if (this.closed || readSync(this.file, bytes, 0, length, offset) < length) {
      throw new Error("Spooled bytes could not be read back from the data folder.");
    }
    return bytes;
  }
}
