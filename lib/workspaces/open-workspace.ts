import type PQueue from "p-queue";
import type { ExecutionSummary, Workspace } from "../contract";
import type { Policy } from "../policy/policy";
import type { ContentsOf } from "../runner/folder/archive";
import { changesBetween, sizeOf, type FolderEntries, type FolderEntry } from "../store/folder-entry";
import { BATCH } from "../store/workspace-chunks";
import type { WorkspaceStore } from "../store/workspace-store";
import type { WorkspaceChange, WorkspaceKey } from "../store/workspace-writes";
import type { Spooled } from "../util/spool";
import { overQuota } from "./quota";

export type OverQuota = NonNullable<ReturnType<typeof overQuota>>;

export interface OpenWorkspaceDeps {
  store: WorkspaceStore;
  quota: Policy["workspaces"];
  saves: PQueue;
  /** Runs each write. */
  through: (write: () => Promise<void>) => Promise<void>;
  /** The sizes of the token's other workspaces. */
  others: () => Promise<Pick<Workspace, "fileCount" | "sizeBytes">[]>;
  onChange: (entries: FolderEntries) => void;
}

/** A workspace, for whoever has its turn. */
export class OpenWorkspace {
  constructor(
    readonly key: WorkspaceKey,
    readonly status: NonNullable<ExecutionSummary["workspaceStatus"]>,
    public entries: FolderEntries,
    private readonly deps: OpenWorkspaceDeps,
  ) {}

  readonly contentsOf: ContentsOf = (files) => this.deps.store.chunks.readAll(this.key, files);
  readonly bytesOf = (file: FolderEntry): AsyncGenerator<Buffer> => this.deps.store.chunks.read(this.key, file);

  async overQuota(entries: Parameters<typeof sizeOf>[0]): Promise<OverQuota | null> {
    return overQuota(sizeOf(entries), await this.deps.others(), this.deps.quota);
  }

  /**
   * Makes these its entries, unless they are over a quota. The list changes in one transaction: now, or in
   * whichever `commit` puts it in. New bytes that are too many for that transaction are stored before it.
   */
  async change(
    next: FolderEntries,
    contents: ReadonlyMap<string, Spooled>,
    commit = (change: WorkspaceChange): Promise<void> | void => this.deps.through(() => this.deps.store.write(change)),
  ): Promise<OverQuota | null> {
    const { store, saves, through, onChange } = this.deps;
    const changes = changesBetween(this.entries, next);
    const filesOf = (entries: Iterable<FolderEntry>): Set<string> =>
      new Set([...entries].filter(({ type }) => type === "file").map(({ content }) => content));
    const [stored, written] = [filesOf(this.entries.values()), filesOf(changes.written)];
    const fresh = [...contents].filter(([hash]) => written.has(hash) && !stored.has(hash));
    const isLarge = fresh.reduce((sum, [, { sizeBytes }]) => sum + sizeBytes, 0) > BATCH.bytes;
    if (isLarge) {
      const refusal = await this.overQuota(next.values());
      if (refusal) return refusal;
      await store.chunks.write(this.key, fresh, through);
    }

    return saves.add(async () => {
      // Another workspace may have taken the token's room meanwhile. To remove files is always allowed.
      const refusal = changes.written.length > 0 ? await this.overQuota(next.values()) : null;
      if (refusal) return refusal;
      const chunks = isLarge ? [] : [...store.chunks.inserts(this.key, fresh)];
      await commit({ ...this.key, files: { ...changes, ...sizeOf(next.values()), chunks } });
      onChange((this.entries = next));
      return null;
    });
  }
}
