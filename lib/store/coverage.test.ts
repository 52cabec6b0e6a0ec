import { expect, it, onTestFinished, vi } from "vitest";
import { Coverage } from "./coverage";
import { scratchStore } from "./fixtures/scratch-store";

const second = (count: number): string => new Date(Date.UTC(2026, 0, 1, 2, 0, count)).toISOString();

it("finds the times in which an engine was not watched", async () => {
  const { db, coverage, discard } = await scratchStore();
  onTestFinished(async () => {
    vi.useRealTimers();
    await discard();
  });
  const at = (count: number, step: () => Promise<void>) => (vi.setSystemTime(second(count)), step());
  await at(0, () => coverage.extend("a"));
  await at(0, () => coverage.extend("removed"));
  await at(10, () => coverage.extend("a"));
  // The first server crashed, so it ended no period.
  const next = new Coverage(db);
  await at(25, () => next.extend("a"));
  const crash = { engine: "a", from: second(10), to: second(25), reason: "not-watching" };
  expect(await next.gaps({}, ["a"])).toEqual([crash]);

  await at(30, () => next.end("a"));
  vi.setSystemTime(second(40));
  const outage = { ...crash, from: second(30), to: second(40) };
  expect(await next.gaps({}, ["a"])).toEqual([outage, crash]);
  expect(await next.gaps({ from: second(26) }, ["a"])).toEqual([outage]);
  expect(await next.gaps({ to: second(20) }, ["a"])).toEqual([crash]);
  expect(await next.gaps({ engine: "other" }, ["a"])).toEqual([]);

  // The server was stopped for a while, and went on without noticing.
  await at(40, () => next.extend("a"));
  await at(100, () => next.extend("a"));
  expect(await next.gaps({ from: second(41) }, ["a"])).toEqual([{ ...crash, from: second(40), to: second(100) }]);
});
