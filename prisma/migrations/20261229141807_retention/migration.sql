-- CreateTable
CREATE TABLE "Retention" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "rules" TEXT NOT NULL,
    "checkedAt" DATETIME NOT NULL,
    "heldUntil" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "ExpiredWorkspace" (
    "caller" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "expiredAt" DATETIME NOT NULL,

    PRIMARY KEY ("caller", "name")
);

-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_PrunedPeriod" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "from" DATETIME NOT NULL,
    "to" DATETIME NOT NULL,
    "stillIndexed" INTEGER NOT NULL DEFAULT 1
);
INSERT INTO "new_PrunedPeriod" ("from", "id", "to") SELECT "from", "id", "to" FROM "PrunedPeriod";
DROP TABLE "PrunedPeriod";
ALTER TABLE "new_PrunedPeriod" RENAME TO "PrunedPeriod";
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;

-- CreateIndex
CREATE INDEX "ExpiredWorkspace_expiredAt_idx" ON "ExpiredWorkspace"("expiredAt");
