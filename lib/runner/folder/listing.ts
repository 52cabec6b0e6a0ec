import { isUtf8 } from "node:buffer";
import type { FolderEntry } from "../../store/folder-entry";

const MAX_PATH_BYTES = 4000;
const TYPES: Record<number, FolderEntry["type"] | undefined> = { 0o04: "folder", 0o10: "file", 0o12: "link" };

/** What `stat` prints of each path, after a separator, since a name can hold any other byte. */
export const STAT_FORMAT = "%f|%i|%s|%Y|%y|%z|%x|%n";
const RECORD = /^([\da-f]+)\|(\d+)\|(\d+)\|(-?\d+)\|[^|.]*(?:\.(\d{9}))?[^|]*\|([^|]*)\|([^|]*)\|\.\/(.+)\n$/s;
const MAPPING = /^\S+ rw-s \S+ \S+ (\d+) /gm;

export interface Listed extends Omit<FolderEntry, "content"> {
  /** Differs after any change but a write through a mapping. */
  version: string;
  /** Differs after such a write too, as mapping a file counts as reading it. Null while the file stays mapped. */
  accessed: string | null;
}

export interface Listing {
  /** By path. */
  entries: Listed[];
  /** Pipes, sockets and devices. */
  special: string[];
  /** Paths that are too long, or not UTF-8. */
  unnamed: string[];
  complete: boolean;
}

/** Reads the output of `list` in shell/files.sh. A program can tamper with it, so no path may lead out of the folder. */
export function parseListing(bytes: Buffer, separator: string, complete: boolean): Listing {
  const listing: Listing = { entries: [], special: [], unnamed: [], complete };
  const [mappings = "", ...records] = bytes.toString().split(separator);
  const mapped = new Set([...mappings.matchAll(MAPPING)].map(([, inode]) => inode));
  const isDamaged = !isUtf8(bytes);
  const seen = new Set<string>();
  for (const record of records) {
    const [, rawMode = "", inode, size, seconds = "", nanos = "000000000", ctime, atime = "", path] =
      RECORD.exec(record) ?? [];
    if (path === undefined || /(^|\/)\.{0,2}(\/|$)|\0/.test(path) || seen.has(path)) {
      listing.complete = false;
      continue;
    }
    seen.add(path);
    const mode = parseInt(rawMode, 16);
    const type = TYPES[mode >> 12];
    const mtime = seconds.startsWith("-") ? "0.000000000" : `${seconds}.${nanos}`;
    if (!type) listing.special.push(path);
    else if ((isDamaged && path.includes("\uFFFD")) || Buffer.byteLength(path) > MAX_PATH_BYTES) {
      listing.unnamed.push(path);
    } else {
      listing.entries.push({
        path,
        type,
        mode: mode & 0o777,
        mtime,
        sizeBytes: type === "file" ? Number(size) : 0,
        version: `${inode} ${size} ${mtime} ${ctime}`,
        accessed: type !== "file" ? "" : mapped.has(inode) ? null : atime,
      });
    }
  }
  listing.entries.sort((a, b) => (a.path < b.path ? -1 : 1));
  listing.special.sort();
  const types = new Map(listing.entries.map(({ path, type }) => [path, type]));
  const isInFolder = ({ path }: Listed): boolean =>
    !path.includes("/") || types.get(path.slice(0, path.lastIndexOf("/"))) === "folder";
  return {
    ...listing,
    complete: listing.complete && (listing.unnamed.length > 0 || listing.entries.every(isInFolder)),
  };
}
