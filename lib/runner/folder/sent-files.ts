import { mtimeAt, type FolderEntries, type FolderEntry } from "../../store/folder-entry";
import type { Spooled } from "../../util/spool";
import { isProgram } from "../sandbox-file";
import type { SentFile } from "../workspace-turn";
import type { ContentsOf } from "./archive";

/** An engine's clock may be this far ahead of the server's. A later time was set on purpose. */
const CLOCK_SKEW_MS = 5 * 60_000;

export interface SentEntries {
  entries: FolderEntry[];
  /** By SHA-256. */
  contents: Map<string, Spooled>;
}

/** Sent files as entries of a folder. Each is newer than all that is there, so that `make` sees it, and replaces no mode. */
export async function sentEntries(
  sent: readonly SentFile[],
  existing: FolderEntries = new Map(),
): Promise<SentEntries> {
  const result: SentEntries = { entries: [], contents: new Map() };
  const now = Date.now();
  let newest = now;
  for (const { mtime } of sent.length > 0 ? existing.values() : []) {
    const ms = Number(mtime) * 1000 + 1;
    if (ms > newest && ms < now + CLOCK_SKEW_MS) newest = ms;
  }
  for (const { path, content: bytes } of sent) {
    const content = await bytes.sha256();
    const earlier = existing.get(path);
    const mode = (earlier?.type === "file" ? earlier.mode : 0o644) | (isProgram(bytes.slice(0, 4).read()) ? 0o111 : 0);
    result.entries.push({ path, type: "file", mode, mtime: mtimeAt(newest), sizeBytes: bytes.sizeBytes, content });
    result.contents.set(content, bytes);
  }
  return result;
}

/** Takes each file from `contents` if that has it, and otherwise from `rest`. */
export function contentsFrom(contents: ReadonlyMap<string, Spooled>, rest?: ContentsOf): ContentsOf {
  return async function* (files) {
    for (const file of files) {
      const bytes = contents.get(file.content);
      if (bytes) yield [file, bytes.chunks()];
    }
    yield* rest?.(files.filter(({ content }) => !contents.has(content))) ?? [];
  };
}
