import { z } from "zod";
import { filePathSchema, formatBytes, LimitproofError, nameSchema, parseInput, type WorkspaceFile } from "../contract";
import type { Policy } from "../policy/policy";
import { sentEntries } from "../runner/folder/sent-files";
import { byPath, isBelow, withFiles, type FolderEntries, type FolderEntry } from "../store/folder-entry";
import type { DiskReserve } from "../store/disk-reserve";
import { storageError, storageFull } from "../store/storage-error";
import type { WorkspaceKey } from "../store/workspace-writes";
import { Spool } from "../util/spool";
import { NO_WORKSPACE, type Workspaces } from "./workspaces";

/** The latest time that a Date can hold. */
const LAST_MS = 8.64e15;
const NO_FILE = "The workspace has no such file; list its files to see what it has";

const newFileSchema = z.object({ workspace: nameSchema, path: filePathSchema });

export interface WorkspaceFilesDeps {
  workspaces: Workspaces;
  policy: Policy;
  dataDir: string;
  store: { reserve: DiskReserve };
}

export interface Upload {
  path: string;
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  /** If it is known before the bytes come. */
  sizeBytes?: number;
  mode?: number;
  /** Cancels the wait for a running step. */
  signal: AbortSignal;
}

function describe({ path, type, sizeBytes, mode, mtime, content }: FolderEntry): WorkspaceFile {
  return {
    path,
    type,
    sizeBytes,
    mode: mode.toString(8).padStart(3, "0"),
    modifiedAt: new Date(Math.min(Number(mtime) * 1000, LAST_MS)).toISOString(),
    sha256: type === "file" ? content : null,
    target: type === "link" ? content : null,
  };
}

/** The entries, and the folders that an upload implied and no step has stored yet. */
function withParents(entries: FolderEntries): FolderEntries {
  const all = new Map(entries);
  for (const { path, mtime } of entries.values()) {
    for (let at = path.lastIndexOf("/"); at > 0 && !all.has(path.slice(0, at)); at = path.lastIndexOf("/", at - 1)) {
      const parent = path.slice(0, at);
      all.set(parent, { path: parent, type: "folder", mode: 0o755, mtime, sizeBytes: 0, content: "" });
    }
  }
  return all;
}

/** Single files of workspaces, outside any sandbox. No link is followed. */
export class WorkspaceFiles {
  constructor(private readonly deps: WorkspaceFilesDeps) {}

  /** By path: all that is at or below `under`, to at most `depth` levels below it. */
  async list(
    key: WorkspaceKey,
    { under, depth = Infinity }: { under?: string; depth?: number },
  ): Promise<WorkspaceFile[]> {
    const all = withParents((await this.deps.workspaces.read(key)).entries);
    const top = under === undefined ? null : all.get(under);
    if (top === undefined) throw new LimitproofError("not-found", NO_FILE);
    if (top && top.type !== "folder") return [describe(top)];
    const deepest = depth + (under?.split("/").length ?? 0);
    return [...all.values()]
      .filter(({ path }) => (under === undefined || isBelow(path, under)) && path.split("/").length <= deepest)
      .sort((a, b) => (a.path < b.path ? -1 : 1))
      .map(describe);
  }

  async read(key: WorkspaceKey, path: string): Promise<{ file: WorkspaceFile; chunks: AsyncGenerator<Buffer> }> {
    const { entries, bytesOf } = await this.deps.workspaces.read(key);
    const entry = entries.get(path) ?? withParents(entries).get(path);
    if (!entry) throw new LimitproofError("not-found", NO_FILE);
    if (entry.type === "file") return { file: describe(entry), chunks: bytesOf(entry) };
    const remedy = entry.type === "link" ? "read the file that it leads to" : "list it, and read each file";
    throw new LimitproofError("conflict", `path: is a ${entry.type}; ${remedy}`);
  }

  /** Makes the workspace if need be. The file appears whole, or not at all. */
  async write(key: WorkspaceKey, upload: Upload): Promise<WorkspaceFile> {
    const { workspaces, policy, dataDir, store } = this.deps;
    const { path, chunks, sizeBytes = 0, mode, signal } = upload;
    const refuseOver = (bytes: number): void => {
      const { maxBytes } = policy.workspaces;
      if (bytes <= maxBytes) return;
      const message = `The file is over a workspace's quota of ${formatBytes(maxBytes)}; send less, or have an admin raise workspaces.maxSize`;
      throw new LimitproofError("too-large", message);
    };
    parseInput(newFileSchema, { workspace: key.name, path });
    refuseOver(sizeBytes);
    if (store.reserve.isFull()) throw storageFull();
    using spool = new Spool(dataDir);
    try {
      for await (const chunk of chunks) {
        refuseOver(spool.sizeBytes + chunk.length);
        spool.append(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
      }
      return await workspaces.between(key, signal, async (workspace) => {
        refuseClash(workspace.entries, path);
        const { entries, contents } = await sentEntries([{ path, content: spool.whole() }], workspace.entries);
        const files = entries.map((entry) => ({ ...entry, mode: mode ?? entry.mode }));
        const over = await workspace.change(withFiles(workspace.entries, files), contents);
        if (over) throw new LimitproofError("too-large", `${over.problem}. ${over.remedy}`);
        return describe(files[0] as FolderEntry);
      });
    } catch (error) {
      if (signal.aborted)
        throw new LimitproofError("invalid-request", "The upload was broken off, so nothing was stored");
      throw storageError(error);
    }
  }

  /** A folder goes with all that is in it. */
  remove(key: WorkspaceKey, path: string, signal: AbortSignal): Promise<void> {
    return this.deps.workspaces.between(key, signal, async (workspace) => {
      if (workspace.status !== "kept") throw new LimitproofError("not-found", NO_WORKSPACE);
      const left = [...workspace.entries.values()].filter((entry) => entry.path !== path && !isBelow(entry.path, path));
      if (left.length === workspace.entries.size) throw new LimitproofError("not-found", NO_FILE);
      await workspace.change(byPath(left), new Map());
    });
  }
}

/** An upload replaces a file or a link. To make way for it in any other case would lose files without a word. */
function refuseClash(entries: FolderEntries, path: string): void {
  for (const other of entries.values()) {
    const isFolder = isBelow(other.path, path) || (other.path === path && other.type === "folder");
    if (isFolder) throw new LimitproofError("conflict", "path: is a folder; delete it first, or name a file in it");
    if (other.type !== "folder" && isBelow(path, other.path)) {
      throw new LimitproofError(
        "conflict",
        `path: ${JSON.stringify(other.path)} is a ${other.type}, and no folder; delete it first`,
      );
    }
  }
}
