-- CreateTable
CREATE TABLE "ProofRun" (
    "seq" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "id" TEXT NOT NULL,
    "engine" TEXT NOT NULL,
    "json" TEXT NOT NULL
);

-- CreateIndex
CREATE UNIQUE INDEX "ProofRun_id_key" ON "ProofRun"("id");

-- CreateIndex
CREATE INDEX "ProofRun_engine_seq_idx" ON "ProofRun"("engine", "seq");
