import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { ExportedExecution } from "../lib/contract";
import { summaryOf } from "../lib/store/fixtures/summary-of";
import type { Recording } from "../lib/store/recording";
import { openStore, type Store } from "../lib/store/store";
import { createLogger } from "../lib/util/logger";
import { packagePath } from "../lib/util/package-path";
import { sha256 } from "../lib/util/sha256";

const BATCH = 250;
const SPACING_MS = 5000;
const CODE_CHARS = { least: 100, most: 2000 };
const OUTPUT_CHARS = 200;
/** As the recorder writes them while a container runs. */
const SAMPLES_A_CHUNK = 10;

export const HOUR_LONG_ID = "one-hour";
/** Only the oldest execution has this as its caller, as a label, and in its code and output. */
export const RARE = "needle";

/** Real source text to search: this project's own. */
function corpus(): string {
  const folders = ["limits", "monitor", "runner", "kernel"].map((name) => packagePath("lib", name));
  const files = folders.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
  return files.flatMap((file) => (file.endsWith(".ts") ? readFileSync(file, "utf8") : [])).join("");
}

function copy(
  store: Store,
  template: ExportedExecution,
  id: string,
  code: string,
  caller: string,
  at: number,
): Recording {
  const { events, samples, exportedBy, ...whole } = template;
  const summary = summaryOf(whole);
  const time = new Date(at).toISOString();
  const turn = Math.round(at / SPACING_MS);
  const labels = { team: "platform", model: `m${turn % 4}`, task: caller === RARE ? RARE : id };
  const execution = { ...summary, request: { ...summary.request, labels }, id, caller, codeSha256: sha256(code) };
  const recording = store.recorder.beginLater({
    execution: { ...execution, exitCode: turn % 10 === 0 ? 1 : 0, createdAt: time, startedAt: time, finishedAt: time },
    code,
    stdin: "",
    stdinEncoding: "utf8",
  });
  for (const event of events) recording.addEvent(event, at + event.offsetMs);
  const text = `The result of ${id}, for ${caller}:\n${code.slice(0, OUTPUT_CHARS)}\n`;
  recording.addEvent({ type: "output", data: { stream: "stdout", text } }, at);
  // Its output is indexed as its end is written.
  if (execution.state === "finished") recording.finish({ finishedAt: time });
  for (const sample of samples) recording.addSample({ ...sample, at: time });
  return recording;
}

/** A sample and a line of output every second. */
async function seedHour(store: Store, template: ExportedExecution): Promise<void> {
  const start = Date.now() - 3_600_000;
  const running = { ...template, state: "running" as const, events: [], samples: [] };
  const recording = copy(store, running, HOUR_LONG_ID, "an hour", "admin", start);
  for (let second = 1; second <= 3600; second++) {
    const [at, sample] = [start + second * 1000, template.samples[second % template.samples.length]];
    if (sample) recording.addSample({ ...sample, at: new Date(at).toISOString() });
    recording.addEvent({ type: "output", data: { stream: "stdout", text: `step ${second} of 3600 is done\n` } }, at);
    if (second % SAMPLES_A_CHUNK === 0) await store.recorder.flush([recording]);
  }
  recording.finish({});
}

/** Stores copies of a real execution through the product's own writer, each with code, output and a label of its own. */
export async function seedHistory(dataDir: string, template: ExportedExecution, count: number): Promise<void> {
  const store = await openStore(dataDir, createLogger("error"));
  const text = corpus();
  const start = Date.now() - count * SPACING_MS;
  for (let index = 0; index < count; index++) {
    const caller = index === 0 ? RARE : `agent-${index % 20}`;
    const from = (index * 7919) % (text.length - CODE_CHARS.most);
    const length = CODE_CHARS.least + ((index * 613) % (CODE_CHARS.most - CODE_CHARS.least));
    const code = `${text.slice(from, from + length)}\n// ${index} ${caller}`;
    copy(store, template, String(index).padStart(template.id.length, "0"), code, caller, start + index * SPACING_MS);
    if (index % BATCH !== BATCH - 1) continue;
    await store.recorder.flush(store.recorder.unfinished());
    // The driver frees its statements only when the event loop turns.
    await setImmediate();
  }
  await seedHour(store, template);
  await store.close();
}
