import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { extract, pack, type Header } from "tar-stream";
import type { FolderEntry } from "../../store/folder-entry";
import type { Spool, Spooled } from "../../util/spool";

const TAR_TYPES = { file: "file", link: "symlink", folder: "directory" } as const;
/** tar-stream takes a mode of 0 for none, and masks this bit off. */
const NOT_ZERO = 0o100000;
const WRITE_BYTES = 256 * 1024;
/** An archive of up to this size stays in memory, so that a usual step needs no room on a disk that has filled. */
export const ARCHIVE_IN_MEMORY = 4 * 1024 * 1024;

/** Gives each of these files with its bytes, in any order. */
export type ContentsOf = (files: FolderEntry[]) => AsyncIterable<FileContent> | Iterable<FileContent>;
export type FileContent = readonly [FolderEntry, AsyncIterable<Buffer> | Iterable<Buffer>];

function headerOf({
  path,
  type,
  mode,
  mtime,
  sizeBytes,
  content,
}: FolderEntry): Partial<Header> & Pick<Header, "name"> {
  return {
    name: `./${path}`,
    type: TAR_TYPES[type],
    mode: mode | NOT_ZERO,
    size: sizeBytes,
    mtime: new Date(parseInt(mtime) * 1000),
    linkname: type === "link" ? content : undefined,
    pax: mtime.endsWith(".000000000") ? undefined : { mtime },
  };
}

/** Folders come last, the deepest first, so that filling one neither changes its time nor meets its mode. */
export async function writeArchive(entries: FolderEntry[], contentsOf: ContentsOf, spool: Spool): Promise<void> {
  const archive = pack();
  const ofType = (type: FolderEntry["type"]): FolderEntry[] => entries.filter((entry) => entry.type === type);
  const fill = async (): Promise<void> => {
    for await (const [file, chunks] of contentsOf(ofType("file"))) {
      const sink = archive.entry(headerOf(file)).on("error", () => {});
      for await (const chunk of chunks) if (!sink.write(chunk)) await new Promise<void>((go) => sink.once("drain", go));
      await new Promise<void>((done) => sink.once("close", done).end(undefined));
    }
    const folders = ofType("folder").sort((a, b) => b.path.length - a.path.length);
    for (const entry of [...ofType("link"), ...folders]) archive.entry(headerOf(entry)).on("error", () => {});
    archive.finalize();
  };
  fill().catch((error: Error) => archive.destroy(error));

  // Gathered, since each small file is five pieces.
  let [pieces, bytes] = [[] as Buffer[], 0];
  for await (const piece of archive as AsyncIterable<Buffer>) {
    pieces.push(piece);
    if ((bytes += piece.length) < WRITE_BYTES) continue;
    spool.append(Buffer.concat(pieces));
    [pieces, bytes] = [[], 0];
    await new Promise(setImmediate);
  }
  spool.append(Buffer.concat(pieces));
}

export type Archived = { type: "file"; bytes: Spooled } | { type: "link"; target: string };

/** The files and links of archives that follow each other, by path. What comes after any damage is left out. */
export async function readArchive(archive: Spooled): Promise<Map<string, Archived>> {
  const found = new Map<string, Archived>();
  const pathOf = (name: string): string => name.replace(/^\.\//, "");
  const entries = extract().on("entry", (header, body, next) => {
    const { name, type, size = 0, linkname, byteOffset } = header as Header & { byteOffset: number };
    const same = type === "link" && found.get(pathOf(linkname ?? ""));
    if (same) found.set(pathOf(name), same);
    if (type === "symlink" && linkname) found.set(pathOf(name), { type: "link", target: linkname });
    if (type === "file" && byteOffset + size <= archive.sizeBytes) {
      found.set(pathOf(name), { type: "file", bytes: archive.slice(byteOffset, size) });
    }
    body
      .on("error", () => {})
      .on("end", next)
      .resume();
  });
  await pipeline(Readable.from(archive.chunks(), { objectMode: false }), entries).catch(() => {});
  return found;
}
