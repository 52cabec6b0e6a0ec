import type { Cause } from "../contract";
import type { FolderEntries, FolderEntry } from "../store/folder-entry";
import type { Recording } from "../store/recording";
import type { Spooled } from "../util/spool";
import type { ContentsOf } from "./folder/archive";

/** A file that a request or an upload brings. */
export interface SentFile {
  path: string;
  content: Spooled;
}

/** One step's hold on a workspace. The next step waits until it is disposed of. */
export interface WorkspaceHold extends Disposable {
  /** Stores the step's own files first, if they fit, so that they are kept however it ends. */
  open: (sent: readonly SentFile[]) => Promise<WorkspaceTurn>;
}

export interface WorkspaceTurn {
  stored: FolderEntries;
  /** What the step starts with: what is stored, and its own files even if they did not fit. */
  entries: FolderEntries;
  contentsOf: ContentsOf;
  /** Reads only what is stored, so it outlasts the step. */
  storedContentsOf: ContentsOf;
  /** Why a folder with these entries could not be kept, or null. */
  refusal: (entries: readonly Pick<FolderEntry, "type" | "sizeBytes">[]) => Promise<Cause | null>;
  /**
   * Has these entries stored together with the step's result, or says why the workspace keeps the earlier ones.
   * `contents` has, by SHA-256, the bytes that no stored file has.
   */
  save: (entries: FolderEntries, contents: ReadonlyMap<string, Spooled>) => Promise<Cause | null>;
}

/** Resolves once the steps that asked before have ended. The signal cancels the wait. */
export type HoldWorkspace = (step: Recording, name: string, signal: AbortSignal) => Promise<WorkspaceHold>;
