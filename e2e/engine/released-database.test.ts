import { copyFileSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, it, onTestFinished } from "vitest";
import { Client } from "../../lib/client";
import { exportedExecutionSchema, proofRunSchema, type Execution } from "../../lib/contract";
import { verify } from "../../lib/reports/verify/verify";
import { DATABASE_FILE } from "../../lib/store/database";
import { sharedEngine } from "../lab/engines";
import { runFolder } from "../lab/lab-run";
import { startServer } from "../lab/server";
import { ANSWERS_FILE, answerTo, EXPORT_FILE, KEEP_ALL, RELEASES, type Answers } from "../released/released";

const verifyText = (text: string) => verify(Readable.from([Buffer.from(text)]));
const executionsOf = (text: string) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as Execution)
    .filter((line) => "verdicts" in line);

it.each(readdirSync(RELEASES))("verifies the export that %s wrote, and still finds an edit in it", async (version) => {
  const text = readFileSync(join(RELEASES, version, EXPORT_FILE), "utf8");
  const result = await verifyText(text);
  expect(result).toMatchObject({ consistent: true, mismatches: [], executions: executionsOf(text).length });

  const edited = executionsOf(text).find(({ assurance, kind }) => assurance === "held" && kind === "managed")!;
  edited.verdicts.find(({ limit }) => limit === "cpu")!.effective = { kind: "value", value: 7 };
  expect((await verifyText(JSON.stringify(edited))).mismatches).toMatchObject([{ field: "verdicts.cpu" }]);
});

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

  const [proofRun] = (await reader.client.listProofRuns()).items;
  expect(proofRunSchema.parse(proofRun).host.cpus).toBe(proofRun!.engineFacts.cpus);

  const exported = await (await reader.fetch("/api/v1/executions/export?format=jsonl")).text();
  const today = executionsOf(exported);
  // An export can have more: containers whose verdicts a later release gives otherwise.
  const then = executionsOf(readFileSync(join(RELEASES, version, EXPORT_FILE), "utf8")).filter(
    ({ id }) => `executions/${id}` in byPath,
  );
  for (const execution of today) expect(exportedExecutionSchema.parse(execution)).toEqual(execution);
  expect(today.map(({ id, verdicts }) => ({ id, verdicts }))).toMatchObject(
    then.map(({ id, verdicts }) => ({ id, verdicts })),
  );
  expect(await verifyText(exported)).toMatchObject({ consistent: true, executions: then.length });
  const { partlyWatched } = await reader.client.getTotals();
  expect(partlyWatched).toBe(then.filter(({ unwatchedMs }) => unwatchedMs > 0).length);
  await reader.stop();

  const server = await startServer({ engines: { ok: await sharedEngine("ok") }, dataDir, config: KEEP_ALL });
  onTestFinished(async () => void (await server.stop()));
  const step = await new Client({ url: server.url, token: secret }).run({ command: "cat out.txt", workspace: "kept" });
  expect(step).toMatchObject({ caller: "agent", stdout: "from a file\nfrom stdin\n" });
});
