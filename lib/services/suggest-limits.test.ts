import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { MIB, type Sample } from "../contract";
import { sampleAt } from "../store/fixtures/scratch-store";
import type { Mark } from "../store/service-store";
import { HELD } from "./fixtures/history";
import { formatGrowth, growthOf, Outline } from "./growth";
import { stepOf } from "./steps";
import { suggestLimits } from "./suggest-limits";
import { composeFragment } from "./suggestions";

const MINUTE = 60_000;
const history = (minutes: number, use: (minute: number) => Partial<Sample> = () => ({})) =>
  Array.from({ length: minutes }, (_, minute) => ({
    ...stepOf(sampleAt(0, { cpuPercent: 20, memoryBytes: 100 * MIB, pids: 20, ...use(minute) }), minute * MINUTE, HELD),
    count: 60,
  }));
const mark = (minute: number, kind: Mark["kind"], kill?: Partial<Mark["kill"]>): Mark => ({
  at: minute * MINUTE,
  kind,
  count: 1,
  summary: "",
  containerId: "c",
  executionId: null,
  kill: kill && { limitBytes: 256 * MIB, bytesPerSecond: null, watchedMs: 60 * MINUTE, ...kill },
});
function suggest(steps: ReturnType<typeof history>, ...marks: Mark[]) {
  const [cpu, memory, pids] = suggestLimits(steps, marks, steps.length * MINUTE, 8);
  return { cpu: cpu!, memory: memory!, pids: pids! };
}

describe("suggested limits", () => {
  it("leave room above a steady service, and say by which rule", () => {
    expect(suggest(history(120))).toEqual({
      cpu: {
        limit: "cpu",
        value: 0.25,
        reason: "The 95th percentile of its bursts, 0.2 cores, and a quarter more, rounded up.",
      },
      memory: { limit: "memory", value: 128 * MIB, reason: "Its peak of 100 MiB, and a quarter more, rounded up." },
      pids: { limit: "pids", value: 48, reason: "Twice its peak of 20, rounded up." },
    });
  });

  it.each<[string, ReturnType<typeof history>, Mark[], number | RegExp]>([
    ["no history", [], [], /not been measured/],
    ["59 minutes of it", history(59), [], /an hour of history, and has 59 min/],
    ["an engine that cannot measure memory", history(120, () => ({ memoryBytes: null })), [], /not been measured/],
    [
      "a leak, however little history",
      history(2),
      [mark(1, "oom-kill", { bytesPerSecond: 2 * MIB })],
      /^It grows 2 MiB a second until it is killed/,
    ],
    [
      "a leak that has not been killed yet",
      history(120, (minute) => ({ memoryBytes: (50 + minute) * MIB })),
      [],
      /^It grows 1 MiB a minute, and has not/,
    ],
    [
      "the same, just after a restart",
      history(123, (minute) => ({ memoryBytes: (50 + (minute % 120)) * MIB })),
      [mark(120, "start")],
      /^It grows/,
    ],
    [
      "a leak that was mended a day ago",
      history(1600, (minute) => ({ memoryBytes: (minute < 60 ? 255 : 40) * MIB })),
      [mark(60, "oom-kill", { bytesPerSecond: MIB })],
      64,
    ],
    ["a cache that has filled", history(120, (minute) => ({ memoryBytes: Math.min(200, 10 * minute) * MIB })), [], 256],
    [
      "a garbage collector's teeth",
      history(120, (minute) => ({ memoryBytes: (100 + 10 * (minute % 7)) * MIB })),
      [],
      208,
    ],
    ["a kill by a sudden rise", history(120), [mark(100, "oom-kill", {})], 384],
    ["a kill within seconds of each start", history(120), [mark(119, "oom-kill", { watchedMs: 2000 })], /too soon/],
  ])("of memory, for %s", (_name, steps, marks, wanted) => {
    const { value, reason } = suggest(steps, ...marks).memory;
    if (typeof wanted === "number") expect(value).toBe(wanted * MIB);
    else expect({ value, reason }).toEqual({ value: null, reason: expect.stringMatching(wanted) });
  });

  it("do not take use at a limit for need", () => {
    expect(suggest(history(120, () => ({ cpuPercent: 50, throttledPercent: 80 }))).cpu).toMatchObject({
      value: 1,
      reason: expect.stringContaining("may need more"),
    });
    expect(suggest(history(120, (minute) => ({ pids: minute }))).pids.value).toBeNull();
  });

  it("never feed a steady leak, whatever its rate and its noise", () => {
    const noise = fc.array(fc.integer({ min: 0, max: 3 }), { minLength: 120, maxLength: 120 });
    const feeds = (rate: number, bumps: number[]) =>
      suggest(history(120, (minute) => ({ memoryBytes: (100 + rate * minute + bumps[minute]!) * MIB }))).memory.value;
    fc.assert(
      fc.property(fc.double({ min: 0.3, max: 50, noNaN: true }), noise, (rate, bumps) => feeds(rate, bumps) === null),
      { seed: 17 },
    );
  });

  it("are a Compose fragment that keeps the service's swap, and its name as text", () => {
    const values = { cpu: 0.25, memory: 128 * MIB };
    const read = (name: string, swap: number) =>
      parse(composeFragment(name, values, { memory: 64 * MIB, swap }), { version: "1.1" });
    expect(read("no", 0)).toEqual({ services: { no: { cpus: 0.25, mem_limit: "128m", memswap_limit: "128m" } } });
    expect(read("a: #b", 64 * MIB)).toEqual({ services: { "a: #b": { cpus: 0.25, mem_limit: "128m" } } });
  });
});

it("finds the rate of a leak in the outline of a run of a day", () => {
  const outline = new Outline();
  for (let second = 0; second < 86_400; second++) outline.add({ ms: second * 1000, value: 50 * MIB + second * 2048 });
  expect(outline.points.length).toBeLessThan(64);
  expect(formatGrowth(growthOf(outline.points)!)).toBe("7 MiB an hour");
});
