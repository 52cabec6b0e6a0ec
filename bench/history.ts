import { existsSync, mkdtempSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { sharedEngine, TEST_IMAGE } from "../e2e/lab/engines";
import { ownRun, runFolder } from "../e2e/lab/lab-run";
import { startServer, type LabServer, type ServerOptions } from "../e2e/lab/server";
import { exportedExecutionSchema, formatBytes, plural, type ExportedExecution } from "../lib/contract";
import { DATABASE_FILE } from "../lib/store/database";
import { HOUR_LONG_ID, RARE, seedHistory } from "./seed-history";

const ROUNDS = 15;
const BUDGET_MS = { page: 50, search: 100, totals: 300, open: 1000 };
const DAY_MS = 86_400_000;

const { values: options } = parseArgs({
  options: { executions: { type: "string", default: "100000" }, data: { type: "string" } },
});
const ago = (ms: number): string => new Date(Date.now() - ms).toISOString();

/** A filter that matches little is the worst case for a page, and one that matches everything for a total. */
const FILTERS: [name: string, query: string, budgetMs: number][] = [
  ["No filter", "", BUDGET_MS.page],
  ["A caller and an outcome, 1 in 20", "caller=agent-7&outcome=exited", BUDGET_MS.page],
  ["A caller of the oldest alone", `caller=${RARE}`, BUDGET_MS.page],
  ["One day, four days ago", `from=${ago(5 * DAY_MS)}&to=${ago(4 * DAY_MS)}`, BUDGET_MS.page],
  ["A verdict that none has", "verdict=not-enforced&verdictLimit=memory", BUDGET_MS.page],
  ["An image that none has", "image=absent", BUDGET_MS.page],
  ["A label of the oldest alone", `label=task=${RARE}`, BUDGET_MS.page],
  ["A label of all", "label=team=platform", BUDGET_MS.page],
  ["A label of all, an outcome of none", "label=team&outcome=timed-out", BUDGET_MS.page],
  ["Code of the oldest alone", `q=${RARE}`, BUDGET_MS.search],
  ["Code of nearly all", "q=const", BUDGET_MS.search],
  ["Code of none, starting with a common letter", "q=eval(input())", BUDGET_MS.search],
  ["Two labels, one of all and one of a quarter", "label=team=platform&label=model=m1", BUDGET_MS.page],
  ["An exit code of 1 in 10", "exitCode=1", BUDGET_MS.page],
  ["A container that none has", "containerName=absent", BUDGET_MS.page],
  ["Output of the oldest alone", `q=${RARE}&searchIn=output`, BUDGET_MS.search],
  ["Output of all", "q=result&searchIn=output", BUDGET_MS.search],
  ["Code or output of the oldest alone", `q=${RARE}&searchIn=all`, BUDGET_MS.search],
];

async function realExecution(engines: ServerOptions["engines"]): Promise<ExportedExecution> {
  const server = await startServer({ engines });
  await server.client.run({ image: TEST_IMAGE, code: "import time\ntime.sleep(0.5)\nprint(6 * 7)" });
  const line = await (await server.fetch("/api/v1/executions/export?kind=managed")).text();
  await server.stop();
  return exportedExecutionSchema.parse(JSON.parse(line));
}

/** From the request to the last byte of the answer. */
async function medianMs(server: LabServer, path: string): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    const response = await server.fetch(`/api/v1/executions${path}`);
    await response.arrayBuffer();
    if (!response.ok) throw new Error(`${path} gave HTTP ${response.status}`);
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)] ?? NaN;
}

async function cell(server: LabServer, path: string, budgetMs: number): Promise<string> {
  const ms = await medianMs(server, path);
  if (ms < budgetMs) return `${ms.toFixed(0)} ms`;
  process.exitCode = 1;
  return `${ms.toFixed(0)} ms, OVER ${budgetMs}`;
}

const endRun = ownRun();
const engines = { default: await sharedEngine("ok") };
const dataDir = options.data ?? mkdtempSync(join(runFolder(), "history-"));
if (!existsSync(join(dataDir, DATABASE_FILE))) {
  console.error(`Storing ${plural(Number(options.executions), "execution")}…`);
  await seedHistory(dataDir, await realExecution(engines), Number(options.executions));
}

const server = await startServer({ engines, dataDir, config: "retention: { maxSize: 100g }" });
const { total } = await server.client.getTotals();
const bytes = statSync(join(dataDir, DATABASE_FILE)).size;
console.log(`${plural(total, "execution")} in ${formatBytes(bytes)}, ${formatBytes(bytes / total)} each.`);
console.log(`Medians of ${ROUNDS} requests.\n\n| Filter | Matches | Page of 50 | Totals |\n|---|---|---|---|`);
for (const [name, query, budgetMs] of FILTERS) {
  const { total: matches } = await server.client.getTotals(Object.fromEntries(new URLSearchParams(query)));
  const page = await cell(server, `?${query}`, budgetMs);
  console.log(`| ${name} | ${matches} | ${page} | ${await cell(server, `/totals?${query}`, BUDGET_MS.totals)} |`);
}
console.log("\n| Totals by a label | Time |\n|---|---|");
const GROUPINGS = {
  "Of 4 values": "groupBy=model",
  "Of a value each": "groupBy=task",
  "Of one caller's": "groupBy=model&caller=agent-7",
};
for (const [name, query] of Object.entries(GROUPINGS)) {
  console.log(`| ${name} | ${await cell(server, `/totals?${query}`, BUDGET_MS.open)} |`);
}
console.log("\n| A one-hour run | Time |\n|---|---|");
for (const part of ["stream", "report"]) {
  console.log(`| Its ${part} | ${await cell(server, `/${HOUR_LONG_ID}/${part}`, BUDGET_MS.open)} |`);
}
await server.stop();
await endRun();
