CREATE TABLE "WorkspaceChunk" (
    "workspace" TEXT NOT NULL,
    "sha256" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "bytes" BLOB NOT NULL,

    PRIMARY KEY ("workspace", "sha256", "seq")
);

CREATE TABLE "new_WorkspaceFile" (
    "workspaceId" INTEGER NOT NULL,
    "path" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "mode" INTEGER NOT NULL,
    "mtime" TEXT NOT NULL,
    "sizeBytes" INTEGER NOT NULL,
    "content" TEXT NOT NULL,

    PRIMARY KEY ("workspaceId", "path"),
    CONSTRAINT "WorkspaceFile_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- SQLite has no SHA-256, so each file gets a name that the first read replaces. A script or an ELF binary was executable.
INSERT INTO "WorkspaceChunk" ("workspace", "sha256", "seq", "bytes")
SELECT w."caller" || '/' || w."name", 'unhashed-' || f.rowid, 0, f."content"
FROM "WorkspaceFile" f JOIN "Workspace" w ON w."id" = f."workspaceId";

INSERT INTO "new_WorkspaceFile" ("workspaceId", "path", "type", "mode", "mtime", "sizeBytes", "content")
SELECT f."workspaceId", f."path", 'file',
    CASE WHEN substr(f."content", 1, 2) = x'2321' OR substr(f."content", 1, 4) = x'7f454c46' THEN 493 ELSE 420 END,
    CAST(w."usedAt" / 1000 AS INTEGER) || '.000000000', length(f."content"), 'unhashed-' || f.rowid
FROM "WorkspaceFile" f JOIN "Workspace" w ON w."id" = f."workspaceId";

DROP TABLE "WorkspaceFile";
ALTER TABLE "new_WorkspaceFile" RENAME TO "WorkspaceFile";
