import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { MIB } from "../../lib/contract";
import { lacks, sharedEngine } from "../lab/engines";
import { damageIn } from "../lab/inspect-server";
import { runFolder } from "../lab/lab-run";
import { namedToken } from "../lab/named-token";
import { startServer } from "../lab/server";

/** Mounts a file as a disk. What the kernel has not yet synced is not in the file, so a copy is the disk after a cut. */
function mounted(image: string): string {
  const folder = `${image}.mounted`;
  mkdirSync(folder);
  execFileSync("mount", ["-o", "loop,commit=600", image, folder]);
  onTestFinished(() => void execFileSync("umount", ["--lazy", folder]));
  return folder;
}

it.skipIf(lacks("lab"))("keeps an answered result, its workspace and a revocation through a power cut", async () => {
  const engines = { ok: await sharedEngine("ok") };
  const [image, afterCut] = ["disk", "after-cut"].map((name) => join(mkdtempSync(join(runFolder(), "cut-")), name));
  writeFileSync(image!, "");
  truncateSync(image!, 64 * MIB);
  execFileSync("mkfs.ext4", ["-q", image!]);

  const before = await startServer({ engines, dataDir: join(mounted(image!), "data") });
  onTestFinished(async () => void (await before.stop("SIGKILL")));
  const { secret } = await namedToken(before, "leaked", "run");
  execFileSync("sync", ["--file-system", before.dataDir]);
  const answer = await before.client.run({ command: "echo kept | tee file", workspace: "w" });
  await before.client.revokeToken("leaked");
  await before.stop("SIGKILL");
  execFileSync("cp", ["--sparse=always", image!, afterCut!]);

  const after = await startServer({ engines, dataDir: join(mounted(afterCut!), "data") });
  onTestFinished(async () => void (await after.stop()));
  expect(await after.client.getExecution(answer.id)).toEqual(answer);
  expect((await after.client.run({ command: "cat file", workspace: "w" })).stdout).toBe("kept\n");
  expect((await after.fetch("/api/v1/session", { headers: { authorization: `Bearer ${secret}` } })).status).toBe(401);
  expect(await damageIn(after.dataDir)).toEqual([]);
});
