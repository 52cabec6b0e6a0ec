import { setImmediate as breathe } from "node:timers/promises";
import { LimitproofError, MIB } from "../contract";
import { sha256 } from "../util/sha256";
import type { Spooled } from "../util/spool";
import type { Database } from "./database";
import type { FolderEntry } from "./folder-entry";
import { Prisma } from "./generated/client";
import { writeAll } from "./large-blobs";
import { keyText, type WorkspaceKey } from "./workspace-writes";

const CHUNK_BYTES = MIB;
/** A transaction stops the whole server while it is written, and a batch is in memory. */
export const BATCH = { bytes: 4 * MIB, rows: 500 };

function* batchesOf<T>(items: Iterable<T>, bytesOf: (item: T) => number): Generator<T[]> {
  let [batch, bytes] = [[] as T[], 0];
  for (const item of items) {
    batch.push(item);
    if ((bytes += bytesOf(item)) < BATCH.bytes && batch.length < BATCH.rows) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** The bytes of workspaces' files, by their SHA-256, in pieces, so that none is ever whole in memory. */
export class WorkspaceChunks {
  constructor(private readonly db: Database) {}

  /** The statements that store these bytes, each made only when it is asked for. */
  *inserts(key: WorkspaceKey, contents: Iterable<[string, Spooled]>): Generator<Prisma.Sql> {
    function* pieces(): Generator<{ hash: string; seq: number; bytes: Buffer }> {
      for (const [hash, content] of contents) {
        let seq = 0;
        for (const bytes of content.chunks(CHUNK_BYTES)) yield { hash, seq: seq++, bytes };
      }
    }
    for (const batch of batchesOf(pieces(), ({ bytes }) => bytes.length)) {
      const rows = batch.map(({ hash, seq, bytes }) => Prisma.sql`(${keyText(key)}, ${hash}, ${seq}, ${bytes})`);
      yield Prisma.sql`INSERT OR REPLACE INTO WorkspaceChunk (workspace, sha256, seq, bytes) VALUES ${Prisma.join(rows)}`;
    }
  }

  /** Stores them in many small transactions, each of which `through` runs. */
  async write(
    key: WorkspaceKey,
    contents: Iterable<[string, Spooled]>,
    through: (write: () => Promise<void>) => Promise<void>,
  ): Promise<void> {
    for (const insert of this.inserts(key, contents)) {
      await through(() => writeAll(this.db, [insert]));
      await breathe();
    }
  }

  /** Fails if a step replaces the file meanwhile. */
  async *read(key: WorkspaceKey, { content, sizeBytes }: FolderEntry): AsyncGenerator<Buffer> {
    const query = "SELECT bytes FROM WorkspaceChunk WHERE workspace = ? AND sha256 = ? AND seq = ?";
    for (let seq = 0, left = sizeBytes; left > 0; seq++) {
      const bytes = await this.db.readBlob(query, keyText(key), content, seq);
      if (!bytes) throw new LimitproofError("conflict", "The file was replaced while it was being read; read it again");
      left -= bytes.byteLength;
      yield Buffer.from(bytes);
    }
  }

  /** Reads small files many at a time. */
  async *readAll(
    key: WorkspaceKey,
    files: FolderEntry[],
  ): AsyncGenerator<[FolderEntry, AsyncIterable<Buffer> | Buffer[]]> {
    const query = `SELECT sha256, bytes FROM WorkspaceChunk
      WHERE workspace = ? AND sha256 IN (SELECT value FROM json_each(?))`;
    const isSmall = ({ sizeBytes }: FolderEntry): boolean => sizeBytes <= CHUNK_BYTES;
    for (const batch of batchesOf(files.filter(isSmall), ({ sizeBytes }) => sizeBytes)) {
      const rows = await this.db.readRows(query, keyText(key), JSON.stringify(batch.map(({ content }) => content)));
      const found = new Map(rows.map((row) => [row[0] as string, Buffer.from(row[1] as ArrayBuffer)]));
      for (const file of batch) {
        const bytes = found.get(file.content);
        yield [file, bytes ? [bytes] : this.read(key, file)];
      }
    }
    for (const file of files.filter((each) => !isSmall(each))) yield [file, this.read(key, file)];
  }

  /** The migration from 0.1.0 cannot compute a hash, and leaves each file in one piece under a name of its own. */
  async hash(key: WorkspaceKey, file: FolderEntry): Promise<string> {
    const pieces: Buffer[] = [];
    for await (const piece of this.read(key, file)) pieces.push(piece);
    const hash = sha256(Buffer.concat(pieces));
    await writeAll(this.db, [
      Prisma.sql`UPDATE OR REPLACE WorkspaceChunk SET sha256 = ${hash} WHERE workspace = ${keyText(key)} AND sha256 = ${file.content}`,
      Prisma.sql`UPDATE WorkspaceFile SET content = ${hash} WHERE path = ${file.path}
        AND workspaceId = (SELECT id FROM Workspace WHERE caller = ${key.caller} AND name = ${key.name})`,
    ]);
    return hash;
  }
}
