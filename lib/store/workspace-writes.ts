import type { FolderChanges } from "./folder-entry";
import { Prisma } from "./generated/client";

const { sql } = Prisma;

export interface WorkspaceKey {
  caller: string;
  name: string;
}

export const keyText = ({ caller, name }: WorkspaceKey): string => `${caller}/${name}`;

/** What a step does to its workspace. It is written in the transaction that stores the step's result. */
export interface WorkspaceChange extends WorkspaceKey {
  /** Null when the step leaves the files as they were. `chunks` stores whichever new bytes are not stored yet. */
  files: (FolderChanges & { fileCount: number; sizeBytes: number; chunks: Prisma.Sql[] }) | null;
}

export function workspaceWrites({ caller, name, files }: WorkspaceChange): Prisma.Sql[] {
  const now = new Date();
  const named = sql`caller = ${caller} AND name = ${name}`;
  // Expiry counts from a step's end, even one that saved nothing.
  if (!files) return [sql`UPDATE Workspace SET usedAt = ${now} WHERE ${named}`];
  const id = sql`(SELECT id FROM Workspace WHERE ${named})`;
  const rows = files.written.map(({ path, type, mode, mtime, sizeBytes, content }) => [
    path,
    type,
    mode,
    mtime,
    sizeBytes,
    content,
  ]);
  const summary = [
    sql`INSERT INTO Workspace (caller, name, fileCount, sizeBytes, createdAt, usedAt)
      VALUES (${caller}, ${name}, ${files.fileCount}, ${files.sizeBytes}, ${now}, ${now}) ON CONFLICT (caller, name)
      DO UPDATE SET fileCount = excluded.fileCount, sizeBytes = excluded.sizeBytes, usedAt = excluded.usedAt`,
    sql`DELETE FROM ExpiredWorkspace WHERE ${named}`,
  ];
  if (rows.length + files.removed.length === 0) return summary;
  return [
    ...summary,
    ...files.chunks,
    sql`DELETE FROM WorkspaceFile
      WHERE workspaceId = ${id} AND path IN (SELECT value FROM json_each(${JSON.stringify(files.removed)}))`,
    sql`INSERT OR REPLACE INTO WorkspaceFile (workspaceId, path, type, mode, mtime, sizeBytes, content)
      SELECT ${id}, value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5
      FROM json_each(${JSON.stringify(rows)})`,
    // This also takes the bytes of a step whose result a crash kept from being stored.
    sql`DELETE FROM WorkspaceChunk WHERE workspace = ${keyText({ caller, name })}
      AND sha256 NOT IN (SELECT content FROM WorkspaceFile WHERE workspaceId = ${id} AND type = 'file')`,
  ];
}
