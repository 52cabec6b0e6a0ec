import { emptyLog, type Database } from "./database";
import { between, type Span } from "./pruner";
import type { StoredFile, WorkspaceKey } from "./workspace-writes";

export interface WorkspaceRow extends WorkspaceKey {
  fileCount: number;
  sizeBytes: number;
  createdAt: Date;
  usedAt: Date;
}

/** Reads and deletes workspaces. A step's changes go through the Recorder, with its result. */
export class WorkspaceStore {
  constructor(private readonly db: Database) {}

  /** Most recently used first, without those last used in the expired span. */
  list(caller: string | undefined, expired: Span): Promise<WorkspaceRow[]> {
    const where = { caller, NOT: { usedAt: between(expired) } };
    return this.db.workspace.findMany({ where, omit: { id: true }, orderBy: { usedAt: "desc" } });
  }

  lastUsedIn(span: Span): Promise<WorkspaceKey[]> {
    return this.db.workspace.findMany({ where: { usedAt: between(span) }, select: { caller: true, name: true } });
  }

  async files(key: WorkspaceKey): Promise<StoredFile[]> {
    const rows = await this.db.workspaceFile.findMany({ where: { workspace: key }, orderBy: { path: "asc" } });
    return rows.map(({ path, content }) => ({ path, content: Buffer.from(content) }));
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
    const { count } = await this.db.workspace.deleteMany({ where: key });
    await emptyLog(this.db);
    return count > 0;
  }
}
