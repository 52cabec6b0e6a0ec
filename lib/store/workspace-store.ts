import type { Database } from "./database";

export interface WorkspaceKey {
  caller: string;
  name: string;
}

export interface WorkspaceRow extends WorkspaceKey {
  fileCount: number;
  sizeBytes: number;
  createdAt: Date;
  usedAt: Date;
}

interface StoredFile {
  path: string;
  content: Buffer;
}

export class WorkspaceStore {
  constructor(private readonly db: Database) {}

  /** Most recently used first. */
  list(caller: string | undefined, usedSince: Date): Promise<WorkspaceRow[]> {
    const where = { caller, usedAt: { gte: usedSince } };
    return this.db.workspace.findMany({ where, omit: { id: true }, orderBy: { usedAt: "desc" } });
  }

  unusedSince(time: Date): Promise<WorkspaceKey[]> {
    return this.db.workspace.findMany({ where: { usedAt: { lt: time } }, select: { caller: true, name: true } });
  }

  async files(key: WorkspaceKey): Promise<StoredFile[]> {
    const rows = await this.db.workspaceFile.findMany({ where: { workspace: key }, orderBy: { path: "asc" } });
    return rows.map(({ path, content }) => ({ path, content: Buffer.from(content) }));
  }

  async touch(key: WorkspaceKey): Promise<void> {
    await this.db.workspace.updateMany({ where: key, data: { usedAt: new Date() } });
  }

  /** Writes what differs, in one transaction, so that a workspace is never half of each step. */
  async replace(key: WorkspaceKey, before: StoredFile[], after: StoredFile[]): Promise<void> {
    const earlier = new Map(before.map(({ path, content }) => [path, content]));
    const kept = new Set(
      after.filter(({ path, content }) => earlier.get(path)?.equals(content)).map(({ path }) => path),
    );
    const totals = {
      fileCount: after.length,
      sizeBytes: after.reduce((sum, { content }) => sum + content.length, 0),
      usedAt: new Date(),
    };
    await this.db.$transaction(async (db) => {
      const { id: workspaceId } = await db.workspace.upsert({
        where: { caller_name: key },
        create: { ...key, ...totals, createdAt: totals.usedAt },
        update: totals,
      });
      for (const path of earlier.keys()) {
        if (!kept.has(path)) await db.workspaceFile.deleteMany({ where: { workspaceId, path } });
      }
      const added = after.filter(({ path }) => !kept.has(path));
      await db.workspaceFile.createMany({
        data: added.map(({ path, content }) => ({ workspaceId, path, content: new Uint8Array(content) })),
      });
    });
  }

  /** False when there was none, or it has been used since the time given. */
  async remove(key: WorkspaceKey, unusedSince?: Date): Promise<boolean> {
    return (await this.db.workspace.deleteMany({ where: { ...key, usedAt: { lt: unusedSince } } })).count > 0;
  }
}
