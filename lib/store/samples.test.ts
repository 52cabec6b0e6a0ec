import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import type { Sample } from "../contract";
import { newExecution, sampleAt, scratchStore } from "./fixtures/scratch-store";
import { decodeSamples, encodeSamples } from "./sample-codec";
import { thinSamples } from "./thin-samples";

const figure = fc.option(
  fc.nat(1e9).map((tenths) => tenths / 10),
  { freq: 20 },
);
const source = fc.constantFrom("kernel" as const, "stats" as const, null);
const runs = fc
  .array(
    fc.record({
      cpuPercent: figure,
      throttledPercent: figure,
      memoryBytes: figure,
      cacheBytes: figure,
      pids: figure,
      sources: fc.record({ cpu: source, memory: source, pids: source }, { noNullPrototype: true }),
    }),
    { maxLength: 150, size: "max" },
  )
  .map((figures) => figures.map((sample, second) => sampleAt(second, sample)));

const peaks = (samples: Sample[]) =>
  (["cpuPercent", "memoryBytes", "pids"] as const).map((name) =>
    Math.max(...samples.map((sample) => sample[name] ?? -1)),
  );

it("stores samples exactly, gaps and sources included", () => {
  const same = (samples: Sample[]) => void expect(decodeSamples(encodeSamples(samples))).toEqual(samples);
  fc.assert(fc.property(runs, same), { seed: 1, numRuns: 30 });
});

it("thins a run to real samples in order, with its ends, its peaks and a sign of its gaps", () => {
  const hasGap = (samples: Sample[]) => samples.some((s) => [s.cpuPercent, s.memoryBytes, s.pids].includes(null));
  fc.assert(
    fc.property(runs, fc.integer({ min: 10, max: 60 }), (samples, points) => {
      const thinned = thinSamples(samples, points);
      expect(thinned.length).toBeLessThanOrEqual(points + 1);
      expect(thinned).toEqual(samples.filter((sample) => thinned.includes(sample)));
      expect([thinned[0], thinned.at(-1)]).toEqual([samples[0], samples.at(-1)]);
      expect([peaks(thinned), hasGap(thinned)]).toEqual([peaks(samples), hasGap(samples)]);
    }),
    { seed: 1, numRuns: 100 },
  );
});

it("pages through a stored run, and thins it without losing a one-second spike", async () => {
  const store = await scratchStore();
  onTestFinished(store.discard);
  const recording = await store.recorder.begin(newExecution("", { id: "long" }));
  const samples = Array.from({ length: 3000 }, (_, second) => sampleAt(second, second === 1234 ? { pids: 60 } : {}));
  for (const [index, sample] of samples.entries()) {
    recording.addSample(sample);
    if (index % 170 === 0) await store.recorder.flush([recording]);
  }

  const paged: Sample[] = [];
  for (let cursor: string | null | undefined; cursor !== null;) {
    const page = await store.executions.samples("long", { cursor, limit: 499 });
    paged.push(...page.items);
    cursor = page.nextCursor;
  }
  expect(paged).toEqual(samples);
  const { items } = await store.executions.thinnedSamples("long", 20);
  expect(items.length).toBeLessThanOrEqual(21);
  expect(items).toEqual(expect.arrayContaining([samples[0], samples[1234], samples[2999]]));
});
