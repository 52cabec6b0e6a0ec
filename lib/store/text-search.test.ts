import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { newExecution, scratchStore } from "./fixtures/scratch-store";
import { Pruner } from "./pruner";

async function storeOf(codes: string[]) {
  const store = await scratchStore();
  onTestFinished(store.discard);
  for (const [index, code] of codes.entries()) {
    const finishedAt = new Date(index + 1).toISOString();
    await store.recorder.begin(newExecution(code, { state: "finished", finishedAt }));
  }
  return store;
}

it("finds exactly the code that holds a text, however long and whatever it is made of", async () => {
  const unit = fc.constantFrom(..."éÉtTaA%_\\[]*?^'\" \n(:-漢😀");
  const codes = fc.sample(fc.string({ unit, minLength: 5, maxLength: 60, size: "max" }), { seed: 1, numRuns: 40 });
  const { history } = await storeOf(codes);
  const part = fc
    .tuple(fc.constantFrom(...codes), fc.nat(4), fc.integer({ min: 1, max: 60 }))
    .map(([code, start, length]) => [...code.toUpperCase()].slice(start, start + length).join(""));
  const holding = (q: string) => codes.filter((code) => code.toLowerCase().includes(q.toLowerCase()));
  await fc.assert(
    fc.asyncProperty(fc.oneof(part, fc.string({ unit, minLength: 1, maxLength: 4 })), async (q) => {
      expect((await history.count({ q })).total).toBe(holding(q).length);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it("does not take a text's pieces for the text", async () => {
  const { history } = await storeOf(["abcd", "bcd abc"]);
  expect((await history.count({ q: "abcd" })).total).toBe(1);
});

it("drops pruned code from the index", async () => {
  const { db } = await storeOf(["print('old')", "print('new')"]);
  await new Pruner(db).removeEnded(false, { after: -1, before: 2 });
  expect(await db.$queryRaw`SELECT rowid FROM SourceTrigrams('old')`).toHaveLength(0);
  expect(await db.$queryRaw`SELECT rowid FROM SourceTrigrams('new')`).toHaveLength(1);
});
