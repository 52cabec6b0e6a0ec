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

-- CreateIndex
CREATE INDEX "Execution_flagged_finishedAt_idx" ON "Execution"("flagged", "finishedAt");
