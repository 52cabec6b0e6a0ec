import { afterAll, beforeAll, expect, it } from "vitest";
import type { Verdict } from "../contract";
import { evidenceOf, HOLDING } from "../limits/fixtures/evidence";
import { judge } from "../limits/fixtures/judged";
import { newExecution, sampleAt, scratchStore } from "../store/fixtures/scratch-store";
import { csvExport } from "./csv-export";
import { executionReport } from "./execution-report";
import { htmlExport } from "./html-export";
import { jsonlExport } from "./jsonl-export";
import { ExportSigner } from "./signature";
import { readExported, summariesOf } from "./selection";

const cpu = (quota: string): Verdict =>
  judge("cpu", { by: "request", value: 0.5 }, evidenceOf(HOLDING[2], { "cgroup/cpu.max": `${quota} 100000` }));

const signer = new ExportSigner("11".repeat(32));
let store: Awaited<ReturnType<typeof scratchStore>>;
beforeAll(async () => {
  store = await scratchStore();
  const lapsed = await store.recorder.begin(newExecution("mine", { id: "lapsed", caller: "agent" }));
  const mended = { ...cpu("50000"), everNotEnforced: true };
  lapsed["update"]({ startedAt: sampleAt(0).at, verdicts: [mended] });
  lapsed.addEvent(
    { type: "verdict", data: { limit: "cpu", before: cpu("max"), after: mended } },
    Date.parse(sampleAt(2).at),
  );
  for (const second of [0, 1, 2, 3, 4, 60, 61])
    lapsed.addSample(sampleAt(second, second === 2 ? { cpuPercent: null } : {}));
  lapsed["update"]({ state: "finished" });
  for (let count = 0; count < 201; count++) store.recorder.beginLater(newExecution("theirs"));
  await store.recorder.flush(store.recorder.unfinished());
});
afterAll(() => store.discard());

async function whole(parts: AsyncIterable<string>): Promise<string> {
  let text = "";
  for await (const part of parts) text += part;
  return text;
}

it.each([csvExport, jsonlExport, htmlExport])("shows an owner no one else's work (%#)", async (write) => {
  const totals = { ...(await store.history.count({}, "agent")), gaps: [] };
  const text = await whole(write({ store, filter: {}, owner: "agent", signer }, totals));
  expect(text).toContain("mine");
  expect(text).not.toContain("theirs");
});

it("goes through every page once", async () => {
  const ids: string[] = [];
  for await (const { id } of summariesOf({ store, filter: {}, owner: undefined, signer })) ids.push(id);
  expect([ids.length, new Set(ids).size]).toEqual([202, 202]);
});

it("does not show a limit that lapsed and came back as one that held", async () => {
  const report = executionReport((await readExported(store, "lapsed"))!);
  for (const part of ["Did not hold: CPU.", "Failed earlier", "max 100000"]) expect(report).toContain(part);
  expect(await whole(csvExport({ store, filter: {}, owner: "agent", signer }))).toContain(",not-enforced,");
});

it("breaks a chart's line at a missing figure and at a time with no samples", async () => {
  const charts = executionReport((await readExported(store, "lapsed"))!)
    .split("<svg")
    .slice(1);
  expect(charts.map((chart) => chart.match(/class="curve"/g)?.length)).toEqual([3, 2, 2]);
  expect(charts.join()).not.toContain("NaN");
});
