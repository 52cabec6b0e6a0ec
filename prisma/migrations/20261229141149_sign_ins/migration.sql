-- CreateTable
CREATE TABLE "SignIn" (
    "digest" TEXT NOT NULL PRIMARY KEY,
    "keyDigest" TEXT NOT NULL,
    "caller" TEXT NOT NULL,
    "binding" TEXT NOT NULL,
    "expiresAt" DATETIME NOT NULL
);
