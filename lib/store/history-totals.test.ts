import { expect, it, onTestFinished } from "vitest";
import { MOST_GROUPS, type Endings, type Outcome } from "../contract";
import { countEndings, countFailures } from "../present/endings";
import { newExecution, scratchStore } from "./fixtures/scratch-store";

type Runs = [count: number, outcome: Outcome | null, exitCode: number | null, labels: Record<string, string>];

async function historyOf(runs: Runs[]) {
  const store = await scratchStore();
  onTestFinished(store.discard);
  for (const [count, outcome, exitCode, labels] of runs) {
    for (let made = 0; made < count; made++)
      store.recorder.beginLater(newExecution("1", { outcome, exitCode }, { labels }));
  }
  await store.recorder.flush(store.recorder.unfinished());
  return store.history;
}
const words = (endings: Endings) =>
  countEndings(endings)
    .map(({ text }) => text)
    .join(", ");

it("counts an evaluation by its endings and by a label, and each count's filter finds as many", async () => {
  const [a, b] = [
    { eval: "x", model: "a" },
    { eval: "x", model: "b" },
  ];
  const history = await historyOf([
    [20, "exited", 0, a],
    [3, "exited", 0, b],
    [2, "exited", 1, b],
    [1, "exited", 137, b],
    [3, "timed-out", null, b],
    [1, "oom-killed", 137, { eval: "x" }],
    [4, null, null, { model: "a" }],
  ]);
  const totals = await history.count({ label: "eval=x", groupBy: "model" });
  expect(words(totals)).toBe("23 passed, 3 failed, 3 timed out, 1 killed for memory");
  expect(totals.byExitCode).toEqual({ 0: 23, 1: 2, 137: 1 });
  expect(totals.groups!.map((group) => [group.value, words(group)])).toEqual([
    ["a", "20 passed"],
    ["b", "3 passed, 3 failed, 3 timed out"],
    [null, "1 killed for memory"],
  ]);
  for (const { text, filter } of [...countEndings(totals), ...countFailures(totals)]) {
    expect((await history.count({ label: "eval=x", ...filter })).total).toBe(parseInt(text));
  }
  expect(words(await history.count({ label: "model=a" }))).toBe("20 passed, 4 not finished");
  expect((await history.count({ groupBy: "model" }, "someone-else")).groups).toEqual([]);
});

it("gives the largest groups when a label has too many values", async () => {
  const tasks = Array.from({ length: MOST_GROUPS + 5 }, (_, task): Runs => [1, "exited", 0, { task: `${task}` }]);
  const { total, groups } = await (
    await historyOf([...tasks, [2, "exited", 1, { task: "z" }]])
  ).count({ groupBy: "task" });
  expect([total, groups!.length, groups![0]!.value]).toEqual([MOST_GROUPS + 7, MOST_GROUPS, "z"]);
});
