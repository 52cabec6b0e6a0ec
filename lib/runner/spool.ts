import { open, rm, type FileHandle } from "node:fs/promises";
import { join } from "node:path";
import { KIB } from "../contract";
import { PRIVATE_MODE } from "../store/private-files";
import { newId } from "../util/new-id";

/** Up to this much stays in memory, where a full queue of it is no burden. */
const IN_MEMORY_BYTES = 64 * KIB;
const CHUNK_BYTES = 256 * KIB;

/** Bytes that can be read again, whole or piece by piece. */
export interface Spooled {
  sizeBytes: number;
  read: () => Promise<Buffer>;
  chunks: () => AsyncIterable<Buffer> | Iterable<Buffer>;
}

export interface Spool extends AsyncDisposable {
  onDisk: boolean;
  /** In the order given. */
  parts: Spooled[];
}

function inMemory(content: Buffer): Spooled {
  return { sizeBytes: content.length, read: () => Promise.resolve(content), chunks: () => [content] };
}

function inFile(file: FileHandle, start: number, sizeBytes: number): Spooled {
  const read = async (offset: number, length: number): Promise<Buffer> => {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, start + offset);
    if (bytesRead < length) throw new Error("A request's input could not be read back from the data folder.");
    return buffer;
  };
  return {
    sizeBytes,
    read: () => read(0, sizeBytes),
    async *chunks() {
      for (let at = 0; at < sizeBytes; at += CHUNK_BYTES) yield read(at, Math.min(CHUNK_BYTES, sizeBytes - at));
    },
  };
}

/** Keeps large input out of memory, in a file that has no name, so that it is gone however the server ends. */
export async function spool(folder: string, contents: Buffer[]): Promise<Spool> {
  if (contents.reduce((sum, { length }) => sum + length, 0) <= IN_MEMORY_BYTES) {
    return { onDisk: false, parts: contents.map(inMemory), [Symbol.asyncDispose]: () => Promise.resolve() };
  }
  const path = join(folder, `spool-${newId()}`);
  const file = await open(path, "wx+", PRIVATE_MODE);
  const parts: Spooled[] = [];
  try {
    await rm(path);
    let start = 0;
    for (const content of contents) {
      await file.appendFile(content);
      parts.push(inFile(file, start, content.length));
      start += content.length;
    }
  } catch (error) {
    await file.close();
    throw error;
  }
  return { onDisk: true, parts, [Symbol.asyncDispose]: file.close.bind(file) };
}
