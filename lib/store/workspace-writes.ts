import { Prisma } from "./generated/client";

const { sql } = Prisma;

export interface WorkspaceKey {
  caller: string;
  name: string;
}

export interface StoredFile {
  path: string;
  content: Buffer;
}

/** What a step does to its workspace. It is written in the transaction that stores the step's result. */
export interface WorkspaceChange extends WorkspaceKey {
  /** Null when the step leaves the files as they were. */
  files: { fileCount: number; sizeBytes: number; removed: string[]; written: StoredFile[] } | null;
}

export function changedFiles(before: StoredFile[], after: StoredFile[]): NonNullable<WorkspaceChange["files"]> {
  const earlier = new Map(before.map(({ path, content }) => [path, content]));
  const left = new Set(after.map(({ path }) => path));
  return {
    fileCount: after.length,
    sizeBytes: after.reduce((sum, { content }) => sum + content.length, 0),
    removed: [...earlier.keys()].filter((path) => !left.has(path)),
    written: after.filter(({ path, content }) => !earlier.get(path)?.equals(content)),
  };
}

export function workspaceWrites({ caller, name, files }: WorkspaceChange): Prisma.Sql[] {
  const now = new Date();
  const named = sql`caller = ${caller} AND name = ${name}`;
  // Expiry counts from a step's end, even one that saved nothing.
  if (!files) return [sql`UPDATE Workspace SET usedAt = ${now} WHERE ${named}`];
  const id = sql`(SELECT id FROM Workspace WHERE ${named})`;
  return [
    sql`INSERT INTO Workspace (caller, name, fileCount, sizeBytes, createdAt, usedAt)
      VALUES (${caller}, ${name}, ${files.fileCount}, ${files.sizeBytes}, ${now}, ${now}) ON CONFLICT (caller, name)
      DO UPDATE SET fileCount = excluded.fileCount, sizeBytes = excluded.sizeBytes, usedAt = excluded.usedAt`,
    sql`DELETE FROM ExpiredWorkspace WHERE ${named}`,
    sql`DELETE FROM WorkspaceFile
      WHERE workspaceId = ${id} AND path IN (SELECT value FROM json_each(${JSON.stringify(files.removed)}))`,
    ...files.written.map(
      ({ path, content }) =>
        sql`INSERT OR REPLACE INTO WorkspaceFile (workspaceId, path, content) VALUES (${id}, ${path}, ${content})`,
    ),
  ];
}
