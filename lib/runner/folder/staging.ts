import { MIB } from "../../contract";
import { sizeOf, type FolderEntries } from "../../store/folder-entry";
import type { Holder } from "../holder";
import type { Launcher } from "../launcher";
import type { ContentsOf } from "./archive";
import { WorkingFolder } from "./working-folder";

/** Fewer files go in about as quickly as a program starts, and more bytes would be too much memory to keep idle. */
const WORTH = { leastEntries: 200, mostBytes: 128 * MIB };

/** A sandbox's folder, and the state of a workspace that it holds. */
export interface Staged {
  folder: WorkingFolder;
  entries: FolderEntries;
}

type Sandbox = { holder: Holder; launcher: Launcher; staged?: Staged };

export function stagedIn(sandbox: Sandbox, spoolFolder: string): Staged {
  const { holder, launcher } = sandbox;
  const shell = (): Promise<typeof holder.channel> => Promise.resolve(holder.channel);
  return (sandbox.staged ??= {
    folder: new WorkingFolder({ shell, launcher, live: false, isStored: true, spoolFolder }),
    entries: new Map(),
  });
}

/** Whether a warm sandbox should get this workspace ahead of its next step, which then brings only what has changed. */
export function isWorthStaging(entries: FolderEntries): boolean {
  return entries.size >= WORTH.leastEntries && sizeOf(entries.values()).sizeBytes <= WORTH.mostBytes;
}

export async function stage(
  sandbox: Sandbox,
  entries: FolderEntries,
  contentsOf: ContentsOf,
  spoolFolder: string,
): Promise<void> {
  const staged = stagedIn(sandbox, spoolFolder);
  await staged.folder.update(staged.entries, entries, contentsOf);
  staged.entries = entries;
}
