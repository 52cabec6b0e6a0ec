ALTER TABLE "Execution" ADD COLUMN "calledHosts" TEXT;
ALTER TABLE "Execution" ADD COLUMN "hostRefused" BOOLEAN NOT NULL DEFAULT false;
