import { mkdtempSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { sharedEngine } from "../e2e/lab/engines";
import { ownRun, runFolder } from "../e2e/lab/lab-run";
import { startServer } from "../e2e/lab/server";
import { formatBytes, GIB, plural } from "../lib/contract";
import { DATABASE_FILE } from "../lib/store/database";
import { keyOf, seedServices } from "./seed-services";
import { median, print, spread, timed } from "./speed/figures";

const ROUNDS = 15;
const BUDGET = { bytes: GIB, chartMs: 100 };
const PERIODS_IN_HOURS = { "an hour": 1, "a night": 12, "a week": 168 };

const { values: options } = parseArgs({
  options: { services: { type: "string", default: "200" }, days: { type: "string", default: "30" } },
});
const [services, days] = [Number(options.services), Number(options.days)];

function against(figure: number, budget: number, said: string): string[] {
  if (figure < budget) return [];
  process.exitCode = 1;
  return [`OVER ${said}`];
}

const endRun = ownRun();
const dataDir = mkdtempSync(join(runFolder(), "services-"));
console.error(`Storing ${plural(days, "day")} of ${plural(services, "service")}…`);
await seedServices(dataDir, services, days);
const bytes = statSync(join(dataDir, DATABASE_FILE)).size;
print(
  `${plural(services, "service")} for ${plural(days, "day")}`,
  formatBytes(bytes),
  ...against(bytes, BUDGET.bytes, "1 GiB"),
);

const server = await startServer({ engines: { default: await sharedEngine("ok") }, dataDir });
// The generated history ends at the last full hour.
const to = new Date(Date.now() - (Date.now() % 3_600_000));
for (const [whose, key] of Object.entries({
  "a calm service": keyOf(services - 1),
  "one killed each minute": keyOf(0),
})) {
  const measure = async (
    what: string,
    ask: () => Promise<{ items: unknown[] }>,
    budgetMs = Infinity,
  ): Promise<void> => {
    const times: number[] = [];
    for (let round = 0; round < ROUNDS; round++) times.push(await timed(ask));
    print(
      `${what}, of ${whose}`,
      spread(times),
      plural((await ask()).items.length, "item"),
      ...against(median(times), budgetMs, `${budgetMs} ms`),
    );
  };
  for (const [period, hours] of Object.entries(PERIODS_IN_HOURS)) {
    const range = { from: new Date(to.getTime() - hours * 3_600_000).toISOString(), to: to.toISOString() };
    await measure(
      `the chart of ${period}`,
      () => server.client.getServiceSamples({ ...key, ...range }),
      BUDGET.chartMs,
    );
  }
  await measure("the suggested limits", () => server.client.suggestLimits(key));
}
await server.stop();
await endRun();
