import { emptyLog, type Database } from "./database";
import { between, type Span } from "./pruner";
import { byPath, type FolderEntries, type FolderEntry } from "./folder-entry";
import { writeAll } from "./large-blobs";
import { WorkspaceChunks } from "./workspace-chunks";
import { keyText, workspaceWrites, type WorkspaceChange, type WorkspaceKey } from "./workspace-writes";

export interface WorkspaceRow extends WorkspaceKey {
  fileCount: number;
  sizeBytes: number;
  createdAt: Date;
  usedAt: Date;
}

/** Reads, changes and deletes workspaces. A step's changes go through the Recorder instead, with its result. */
export class WorkspaceStore {
  readonly chunks: WorkspaceChunks;

  constructor(private readonly db: Database) {
    this.chunks = new WorkspaceChunks(db);
  }

  /** Most recently used first, without those last used in the expired span. */
  list(caller: string | undefined, expired: Span): Promise<WorkspaceRow[]> {
    const where = { caller, NOT: { usedAt: between(expired) } };
    return this.db.workspace.findMany({ where, omit: { id: true }, orderBy: { usedAt: "desc" } });
  }

  lastUsedIn(span: Span): Promise<WorkspaceKey[]> {
    return this.db.workspace.findMany({ where: { usedAt: between(span) }, select: { caller: true, name: true } });
  }

  async entries(key: WorkspaceKey): Promise<FolderEntries> {
    // As one value, since Prisma takes far longer over 20,000 rows than SQLite does.
    const [row] = await this.db.$queryRaw<{ json: string }[]>`
      SELECT '' || json_group_array(json_object('path', path, 'type', type, 'mode', mode, 'mtime', mtime,
        'sizeBytes', sizeBytes, 'content', content)) AS json
      FROM WorkspaceFile WHERE workspaceId = (SELECT id FROM Workspace WHERE caller = ${key.caller} AND name = ${key.name})`;
    const entries = JSON.parse(row?.json ?? "[]") as FolderEntry[];
    for (const entry of entries) {
      if (entry.type === "file" && entry.content.startsWith("unhashed-"))
        entry.content = await this.chunks.hash(key, entry);
    }
    return byPath(entries);
  }

  write(change: WorkspaceChange): Promise<void> {
    return writeAll(this.db, workspaceWrites(change));
  }

  /** The workspaces that have bytes and do not exist, as after a crash in a first step. */
  async orphans(): Promise<WorkspaceKey[]> {
    const rows = await this.db.$queryRaw<{ workspace: string }[]>`
      SELECT DISTINCT workspace FROM WorkspaceChunk WHERE workspace NOT IN (SELECT caller || '/' || name FROM Workspace)`;
    return rows.map(({ workspace }) => {
      const slash = workspace.lastIndexOf("/");
      return { caller: workspace.slice(0, slash), name: workspace.slice(slash + 1) };
    });
  }

  /** False when there is no such workspace. */
  async touch(key: WorkspaceKey): Promise<boolean> {
    return (await this.db.workspace.updateMany({ where: key, data: { usedAt: new Date() } })).count > 0;
  }

  /** Deletes the workspace if it was last used in the span, and keeps a note of that for its next step. */
  async expire(key: WorkspaceKey, span: Span): Promise<void> {
    const { db } = this;
    const row = await db.workspace.findFirst({ where: { ...key, usedAt: between(span) } });
    if (!row) return;
    const note = { ...key, expiredAt: new Date() };
    await db.$transaction([
      db.workspace.deleteMany({ where: key }),
      db.workspaceChunk.deleteMany({ where: { workspace: keyText(key) } }),
      db.expiredWorkspace.upsert({ where: { caller_name: key }, create: note, update: note }),
    ]);
  }

  async hasExpired(key: WorkspaceKey): Promise<boolean> {
    return (await this.db.expiredWorkspace.count({ where: key })) > 0;
  }

  async forgetExpired(before: number): Promise<void> {
    await this.db.expiredWorkspace.deleteMany({ where: { expiredAt: { lt: new Date(before) } } });
  }

  /** False when there was none. */
  async remove(key: WorkspaceKey): Promise<boolean> {
    const [{ count }] = await this.db.$transaction([
      this.db.workspace.deleteMany({ where: key }),
      this.db.workspaceChunk.deleteMany({ where: { workspace: keyText(key) } }),
    ]);
    await emptyLog(this.db);
    return count > 0;
  }
}
