import { copyFileSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { Client } from "../../lib/client";
import { DATABASE_FILE } from "../../lib/store/database";
import { sharedEngine } from "../lab/engines";
import { runFolder } from "../lab/lab-run";
import { startServer } from "../lab/server";
import { ANSWERS_FILE, answerTo, KEEP_ALL, RELEASES, type Answers } from "../released/released";

it.each(readdirSync(RELEASES))("opens the database that %s wrote, whole, and carries on in it", async (version) => {
  const { secret, byPath } = JSON.parse(readFileSync(join(RELEASES, version, ANSWERS_FILE), "utf8")) as Answers;
  const dataDir = mkdtempSync(join(runFolder(), "released-"));
  copyFileSync(join(RELEASES, version, DATABASE_FILE), join(dataDir, DATABASE_FILE));

  // With no engine, history gains nothing while it is compared.
  const reader = await startServer({ engines: { ok: { url: `unix://${dataDir}/none` } }, dataDir, config: KEEP_ALL });
  onTestFinished(async () => void (await reader.stop()));
  expect(Object.keys(byPath).length).toBeGreaterThan(20);
  for (const [path, answer] of Object.entries(byPath)) {
    expect({ [path]: await answerTo(reader, path) }).toMatchObject({ [path]: answer });
  }
  await reader.stop();

  const server = await startServer({ engines: { ok: await sharedEngine("ok") }, dataDir, config: KEEP_ALL });
  onTestFinished(async () => void (await server.stop()));
  const step = await new Client({ url: server.url, token: secret }).run({ command: "cat out.txt", workspace: "kept" });
  expect(step).toMatchObject({ caller: "agent", stdout: "from a file\nfrom stdin\n" });
});
