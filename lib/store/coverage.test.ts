import { expect, it, onTestFinished, vi } from "vitest";
import { Coverage } from "./coverage";
import { scratchStore } from "./fixtures/scratch-store";

const minute = (count: number): string => new Date(Date.UTC(2026, 0, 1, 2, count)).toISOString();

it("finds the times in which an engine was not watched", async () => {
  const { db, coverage, discard } = await scratchStore();
  onTestFinished(async () => {
    vi.useRealTimers();
    await discard();
  });
  const at = (count: number, step: () => Promise<void>) => (vi.setSystemTime(minute(count)), step());
  await at(0, () => coverage.extend("a"));
  await at(0, () => coverage.extend("removed"));
  await at(10, () => coverage.extend("a"));
  // The first server crashed, so it ended no period.
  const next = new Coverage(db);
  await at(25, () => next.extend("a"));
  const crash = { engine: "a", from: minute(10), to: minute(25), reason: "not-watching" };
  expect(await next.gaps({}, ["a"])).toEqual([crash]);

  await at(30, () => next.end("a"));
  vi.setSystemTime(minute(40));
  const outage = { ...crash, from: minute(30), to: minute(40) };
  expect(await next.gaps({}, ["a"])).toEqual([outage, crash]);
  expect(await next.gaps({ from: minute(26) }, ["a"])).toEqual([outage]);
  expect(await next.gaps({ to: minute(20) }, ["a"])).toEqual([crash]);
  expect(await next.gaps({ engine: "other" }, ["a"])).toEqual([]);
});
