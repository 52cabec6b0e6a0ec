/** A file, a link or a folder, by its path in a working folder. */
export interface FolderEntry {
  path: string;
  type: "file" | "link" | "folder";
  mode: number;
  /** When it was last modified: seconds since 1970, with nine decimals. */
  mtime: string;
  /** 0 for anything but a file. */
  sizeBytes: number;
  /** The SHA-256 of a file's bytes, the target of a link, or nothing for a folder. */
  content: string;
}

/** A whole folder. A parent folder may be left out. */
export type FolderEntries = ReadonlyMap<string, FolderEntry>;

export interface FolderChanges {
  written: FolderEntry[];
  removed: string[];
}

export const byPath = (entries: Iterable<FolderEntry>): Map<string, FolderEntry> =>
  new Map(Array.from(entries, (entry) => [entry.path, entry]));

const isSame = (a: FolderEntry, b: FolderEntry | undefined): boolean =>
  a.content === b?.content && a.type === b.type && a.mode === b.mode && a.mtime === b.mtime;

export function changesBetween(before: FolderEntries, after: FolderEntries): FolderChanges {
  if (before === after) return { written: [], removed: [] };
  return {
    written: [...after.values()].filter((entry) => !isSame(entry, before.get(entry.path))),
    removed: [...before.keys()].filter((path) => !after.has(path)),
  };
}

export function sizeOf(entries: Iterable<Pick<FolderEntry, "type" | "sizeBytes">>): {
  fileCount: number;
  folderCount: number;
  sizeBytes: number;
} {
  const size = { fileCount: 0, folderCount: 0, sizeBytes: 0 };
  for (const { type, sizeBytes } of entries) {
    size[type === "folder" ? "folderCount" : "fileCount"]++;
    size.sizeBytes += sizeBytes;
  }
  return size;
}

/** The entries with these files in place of whatever was at, below or in the way of their paths. */
export function withFiles(entries: FolderEntries, files: readonly FolderEntry[]): FolderEntries {
  if (files.length === 0) return entries;
  const inTheWay = ({ path, type }: FolderEntry): boolean =>
    files.some((file) => isBelow(path, file.path) || (type !== "folder" && isBelow(file.path, path)));
  return byPath([...[...entries.values()].filter((entry) => !inTheWay(entry)), ...files]);
}

export const isBelow = (path: string, folder: string): boolean =>
  path[folder.length] === "/" && path.startsWith(folder);

export const mtimeAt = (ms: number): string =>
  `${Math.floor(ms / 1000)}.${String(Math.floor(ms) % 1000).padStart(3, "0")}000000`;
