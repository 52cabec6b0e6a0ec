import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { newExecution, quiet, sampleAt } from "../lib/store/fixtures/scratch-store";
import { openStore } from "../lib/store/store";
import { median, print, spread, timed } from "./speed/figures";

const ROUNDS = 300;

// Not the temporary folder, which is often in memory.
const { values: options } = parseArgs({ options: { on: { type: "string", default: "." } } });
const folder = mkdtempSync(join(options.on, "sync-cost-"));
const store = await openStore(folder, quiet);

/** The two commits that a caller waits for: the accepted request, and its result. */
async function storeExecution(round: number): Promise<void> {
  const recording = await store.recorder.begin(newExecution(`print(${round})`));
  recording.addEvent({ type: "output", data: { stream: "stdout", text: `${round}\n` } });
  recording.addSample(sampleAt(round));
  recording.finish({ outcome: "exited" });
  await store.recorder.flush([recording]);
}

const times = { FULL: [] as number[], NORMAL: [] as number[] };
try {
  // In turns, so that both meet the same state of the disk.
  for (let round = 0; round < 2 * ROUNDS; round++) {
    const mode = Math.floor(round / 30) % 2 === 0 ? "FULL" : "NORMAL";
    await store.db.$queryRawUnsafe(`PRAGMA synchronous = ${mode}`);
    times[mode].push(await timed(() => storeExecution(round)));
  }
} finally {
  await store.close();
  rmSync(folder, { recursive: true });
}
console.log(`Storing one execution, ${ROUNDS} times each way:`);
print("Synced, as limitproof does", spread(times.FULL));
print("Not synced", spread(times.NORMAL));
print("The cost of surviving a power cut", `${(median(times.FULL) - median(times.NORMAL)).toFixed(1)} ms`);
