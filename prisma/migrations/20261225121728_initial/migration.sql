-- CreateTable
CREATE TABLE "OpenAlert" (
    "key" TEXT NOT NULL PRIMARY KEY,
    "json" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Delivery" (
    "position" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "messageId" TEXT NOT NULL,
    "webhook" TEXT NOT NULL,
    "body" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "SeenController" (
    "engine" TEXT NOT NULL,
    "name" TEXT NOT NULL,

    PRIMARY KEY ("engine", "name")
);

-- CreateTable
CREATE TABLE "ProofRun" (
    "seq" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "id" TEXT NOT NULL,
    "engine" TEXT NOT NULL,
    "json" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Execution" (
    "seq" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "engine" TEXT NOT NULL,
    "caller" TEXT,
    "image" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "outcome" TEXT,
    "assurance" TEXT NOT NULL,
    "flagged" BOOLEAN NOT NULL,
    "enforced" INTEGER NOT NULL,
    "notEnforced" INTEGER NOT NULL,
    "notSet" INTEGER NOT NULL,
    "unverified" INTEGER NOT NULL,
    "notApplicable" INTEGER NOT NULL,
    "createdAt" DATETIME NOT NULL,
    "finishedAt" DATETIME,
    "sourceId" INTEGER NOT NULL,
    "idempotencyKey" TEXT,
    "requestDigest" TEXT,
    CONSTRAINT "Execution_sourceId_fkey" FOREIGN KEY ("sourceId") REFERENCES "Source" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Document" (
    "executionId" TEXT NOT NULL PRIMARY KEY,
    "json" BLOB NOT NULL,
    CONSTRAINT "Document_executionId_fkey" FOREIGN KEY ("executionId") REFERENCES "Execution" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Source" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "sha256" TEXT NOT NULL,
    "text" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Stdin" (
    "executionId" TEXT NOT NULL PRIMARY KEY,
    "encoding" TEXT NOT NULL,
    "content" BLOB NOT NULL,
    CONSTRAINT "Stdin_executionId_fkey" FOREIGN KEY ("executionId") REFERENCES "Execution" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Label" (
    "executionSeq" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    PRIMARY KEY ("name", "executionSeq"),
    CONSTRAINT "Label_executionSeq_fkey" FOREIGN KEY ("executionSeq") REFERENCES "Execution" ("seq") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Event" (
    "executionId" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "offsetMs" REAL NOT NULL,
    "type" TEXT NOT NULL,
    "json" TEXT NOT NULL,

    PRIMARY KEY ("executionId", "seq"),
    CONSTRAINT "Event_executionId_fkey" FOREIGN KEY ("executionId") REFERENCES "Execution" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "SampleChunk" (
    "executionId" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "lastAt" DATETIME NOT NULL,
    "json" TEXT NOT NULL,

    PRIMARY KEY ("executionId", "seq"),
    CONSTRAINT "SampleChunk_executionId_fkey" FOREIGN KEY ("executionId") REFERENCES "Execution" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Artifact" (
    "executionId" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "content" BLOB NOT NULL,

    PRIMARY KEY ("executionId", "path"),
    CONSTRAINT "Artifact_executionId_fkey" FOREIGN KEY ("executionId") REFERENCES "Execution" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "WatchPeriod" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "engine" TEXT NOT NULL,
    "from" DATETIME NOT NULL,
    "to" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "PrunedPeriod" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "from" DATETIME NOT NULL,
    "to" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "Token" (
    "name" TEXT NOT NULL PRIMARY KEY,
    "scope" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL,
    "createdBy" TEXT NOT NULL,
    "lastUsedAt" DATETIME,
    "revokedAt" DATETIME,
    "revokedBy" TEXT
);

-- CreateTable
CREATE TABLE "Workspace" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "caller" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "fileCount" INTEGER NOT NULL,
    "sizeBytes" INTEGER NOT NULL,
    "createdAt" DATETIME NOT NULL,
    "usedAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "WorkspaceFile" (
    "workspaceId" INTEGER NOT NULL,
    "path" TEXT NOT NULL,
    "content" BLOB NOT NULL,

    PRIMARY KEY ("workspaceId", "path"),
    CONSTRAINT "WorkspaceFile_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE UNIQUE INDEX "ProofRun_id_key" ON "ProofRun"("id");

-- CreateIndex
CREATE INDEX "ProofRun_engine_seq_idx" ON "ProofRun"("engine", "seq");

-- CreateIndex
CREATE UNIQUE INDEX "Execution_id_key" ON "Execution"("id");

-- CreateIndex
CREATE INDEX "Execution_state_idx" ON "Execution"("state");

-- CreateIndex
CREATE INDEX "Execution_flagged_finishedAt_idx" ON "Execution"("flagged", "finishedAt");

-- CreateIndex
CREATE INDEX "Execution_sourceId_idx" ON "Execution"("sourceId");

-- CreateIndex
CREATE UNIQUE INDEX "Execution_caller_idempotencyKey_key" ON "Execution"("caller", "idempotencyKey");

-- CreateIndex
CREATE UNIQUE INDEX "Source_sha256_key" ON "Source"("sha256");

-- CreateIndex
CREATE INDEX "Label_name_value_executionSeq_idx" ON "Label"("name", "value", "executionSeq");

-- CreateIndex
CREATE INDEX "Label_executionSeq_idx" ON "Label"("executionSeq");

-- CreateIndex
CREATE INDEX "WatchPeriod_engine_from_idx" ON "WatchPeriod"("engine", "from");

-- CreateIndex
CREATE UNIQUE INDEX "Token_digest_key" ON "Token"("digest");

-- CreateIndex
CREATE INDEX "Workspace_usedAt_idx" ON "Workspace"("usedAt");

-- CreateIndex
CREATE UNIQUE INDEX "Workspace_caller_name_key" ON "Workspace"("caller", "name");
