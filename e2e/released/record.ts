import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "../../lib/client";
import { backUp } from "../../lib/store/back-up";
import { DATABASE_FILE } from "../../lib/store/database";
import { VERSION } from "../../lib/util/version";
import { until } from "../../scripts/setup/until";
import { sharedEngine, TEST_IMAGE } from "../lab/engines";
import { startServer } from "../lab/server";
import { ANSWERS_FILE, answerTo, EXPORT_FILE, KEEP_ALL, RELEASES, type Answers } from "./released";

const folder = join(RELEASES, VERSION);
if (existsSync(folder)) throw new Error(`${folder} exists. A release's database is never written again.`);

const engines = { ok: await sharedEngine("ok"), broken: await sharedEngine("no-memory-pids") };
const writer = await startServer({ engines, config: KEEP_ALL });
const { client } = writer;
const { secret } = await client.createToken({ name: "agent", scope: "run" });
await client.createToken({ name: "former", scope: "read" });
await client.revokeToken("former");

await new Client({ url: writer.url, token: secret }).run({
  language: "shell",
  code: "cat in.txt - >out.txt; echo é; echo warned >&2; sleep 0.3",
  stdin: "from stdin\n",
  files: [{ path: "in.txt", content: "from a file\n" }],
  workspace: "kept",
  labels: { job: "release" },
});
await client.run({ code: "bytearray(b'x') * 2**27", limits: { memory: "32m" } });
await client.run({ code: "print(1)", engine: "broken" });
await client.run({ code: "print(1)", engine: "broken", allowUnenforced: ["memory", "pids"] });
await client.prove({ limits: ["readOnlyRoot"] });
await engines.ok.run("--memory", "64m", TEST_IMAGE, "sleep", "2");
await until("the observed container's end", async () => {
  return (await client.listExecutions({ kind: "observed", state: "finished" })).items.length > 0;
});
await writer.stop();

// A second server gives answers that come from the database alone.
const reader = await startServer({ engines, dataDir: writer.dataDir, config: KEEP_ALL });
const paths = ["executions", "executions?label=job&q=SLEEP", "proofs", "tokens", "workspaces"];
paths.push("executions?verdict=not-enforced&verdictLimit=pids");
for (const { id, artifacts } of (await reader.client.listExecutions()).items) {
  const parts = ["", "/events", "/samples", ...artifacts.map(({ path }) => `/artifacts/${path}`)];
  paths.push(...parts.map((part) => `executions/${id}${part}`));
}
const answers: Answers = { secret, byPath: {} };
for (const path of paths) answers.byPath[path] = await answerTo(reader, path);
const exported = await (await reader.client.exportExecutions("jsonl")).text();
await reader.stop();

mkdirSync(folder, { recursive: true });
await backUp(writer.dataDir, join(folder, DATABASE_FILE));
writeFileSync(join(folder, ANSWERS_FILE), `${JSON.stringify(answers)}\n`);
writeFileSync(join(folder, EXPORT_FILE), exported);
console.log(`Wrote ${folder}`);
