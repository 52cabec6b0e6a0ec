-- CreateTable
CREATE TABLE "Service" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "key" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "ServiceSample" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "serviceId" INTEGER NOT NULL,
    "stepMs" INTEGER NOT NULL,
    "at" BIGINT NOT NULL,
    "json" TEXT NOT NULL,
    CONSTRAINT "ServiceSample_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "Service" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "ServiceMark" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "serviceId" INTEGER NOT NULL,
    "at" BIGINT NOT NULL,
    "kind" TEXT NOT NULL,
    "json" TEXT NOT NULL,
    CONSTRAINT "ServiceMark_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "Service" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);

-- CreateIndex
CREATE UNIQUE INDEX "Service_key_key" ON "Service"("key");

-- CreateIndex
CREATE INDEX "ServiceSample_serviceId_stepMs_at_idx" ON "ServiceSample"("serviceId", "stepMs", "at");

-- CreateIndex
CREATE INDEX "ServiceMark_serviceId_at_idx" ON "ServiceMark"("serviceId", "at");
