import { describe, expect, it } from "vitest";
import { MIB, NO_LIMITS, type Sample } from "../contract";
import { parseCounters, type Counters } from "../kernel/counters";
import { sampleAt } from "../store/fixtures/scratch-store";
import { Behaviour } from "./behaviour";
import { Sampler } from "./sampler";
import { statsCounters, statsEvidence } from "../docker/stats";
import { UsageTracker } from "./usage-tracker";

const counters = (clockMs: number, figures: Partial<Counters> = {}): Counters => ({
  ...parseCounters(2, () => null, clockMs),
  ...figures,
});
const now = new Date();

describe("a stats frame", () => {
  const read = "2026-01-01T00:00:01.123456789Z";

  it("that is dated year 1 is a gap", () => {
    expect(statsCounters({ read: "0001-01-01T00:00:00Z", memory_stats: {} }, "docker")).toBeNull();
  });

  it("that is blind gives no zeros and no evidence", () => {
    const blind = { read, cpu_stats: { cpu_usage: { total_usage: 0 } }, memory_stats: { usage: 0 }, pids_stats: {} };
    const { clockMs, ...figures } = statsCounters(blind, "docker")!;
    expect([clockMs, ...new Set(Object.values(figures))]).toEqual([Date.parse(read), null]);
    expect(statsEvidence(blind)).toEqual([]);
  });

  it("with a limit of 2^64-1, or with none, says unlimited", () => {
    for (const limit of [2 ** 64, undefined]) {
      expect(statsEvidence({ pids_stats: { current: 1, limit } })).toMatchObject([{ key: "stats/pids", raw: "max" }]);
    }
    expect(statsEvidence({ pids_stats: { current: 1, limit: 64 } })).toMatchObject([{ raw: "64" }]);
  });

  it("from Podman has no throttling to trust", () => {
    const frame = { read, cpu_stats: { cpu_usage: { total_usage: 2e9 }, throttling_data: {} } };
    expect(statsCounters(frame, "podman")).toMatchObject({ cpuMs: 2000, throttledMs: null });
    expect(statsCounters(frame, "docker")).toMatchObject({ cpuMs: 2000, throttledMs: 0 });
  });
});

describe("a sample", () => {
  it("is still measuring CPU at first, and then gives CPU time over wall time", () => {
    const sampler = new Sampler();
    const first = sampler.take({ stats: counters(0, { cpuMs: 9000, periods: 10, throttledPeriods: 0 }) }, now);
    expect(first).toMatchObject({ cpuPercent: null, throttledPercent: null, sources: { cpu: "stats", memory: null } });
    const second = sampler.take({ stats: counters(2000, { cpuMs: 10_000, periods: 30, throttledPeriods: 15 }) }, now);
    expect(second).toMatchObject({ cpuPercent: 50, throttledPercent: 75 });
  });

  it("has a gap where a counter or the clock went backwards", () => {
    const sampler = new Sampler();
    const readings = [counters(1000, { cpuMs: 500 }), counters(2000, { cpuMs: 10 }), counters(1500, { cpuMs: 20 })];
    expect(readings.map((kernel) => sampler.take({ kernel }, now).cpuPercent)).toEqual([null, null, null]);
  });

  it("takes from the kernel what stats is blind to, and says so", () => {
    const sampler = new Sampler();
    const readings = (clockMs: number) => ({
      stats: counters(clockMs, { pids: 9 }),
      kernel: counters(clockMs, { cpuMs: clockMs * 1.95, pids: 8 }),
    });
    sampler.remember(readings(0));
    const sources = { cpu: "kernel", memory: null, pids: "stats" };
    expect(sampler.take(readings(1000), now)).toMatchObject({ cpuPercent: 195, memoryBytes: null, pids: 9, sources });
  });

  it("shows file cache apart from the working set", () => {
    const kernel = counters(0, { memoryBytes: 200 * MIB, inactiveFileBytes: 190 * MIB });
    expect(new Sampler().take({ kernel }, now)).toMatchObject({ memoryBytes: 10 * MIB, cacheBytes: 190 * MIB });
  });
});

describe("a tally", () => {
  it("leaves out what the runtime used before the code came", () => {
    const tally = new UsageTracker(counters(0, { cpuMs: 64, peakPids: 8 }));
    tally.add(counters(1, { cpuMs: 83, peakPids: 8 }), sampleAt(0, { pids: 2 }));
    expect(tally.usage).toMatchObject({ cpuMs: 19, peakPids: 2, oomKills: null, peakMemoryBytes: null });
    tally.add(counters(2, { peakPids: 40 }), sampleAt(1, { pids: 2 }));
    expect(tally.usage).toMatchObject({ cpuMs: 19, peakPids: 40 });
  });

  it("takes a peak no higher than the runtime's as the program's, once a fork has been refused at it", () => {
    const tally = new UsageTracker(counters(0, { peakPids: 8, forksRefused: 1 }));
    tally.add(counters(1, { peakPids: 8, forksRefused: 1 }), sampleAt(0, { pids: 2 }));
    expect(tally.usage.peakPids).toBe(2);
    tally.add(counters(2, { peakPids: 8, forksRefused: 5 }), sampleAt(1, { pids: 2 }));
    expect(tally.usage).toMatchObject({ peakPids: 8, forksRefused: 4 });
  });

  it("spaces the events of a fork loop, and loses no count", () => {
    const tally = new UsageTracker(null);
    const events = [1, 2, 3, 4].flatMap((step) =>
      tally.add(counters(0, { forksRefused: step * 10 }), sampleAt(step / 10), step === 4),
    );
    expect(events.map(({ data }) => data)).toEqual([{ count: 10 }, { count: 30 }]);
  });

  it("does not report an earlier server's kills again", () => {
    const tally = new UsageTracker(null);
    tally.resume({ ...tally.usage, oomKills: 2 });
    expect(tally.add(counters(0, { oomKills: 3 }), sampleAt(0))).toEqual([{ type: "oom-kill", data: { count: 1 } }]);
  });

  it("makes one stretch of throttling of several bursts", () => {
    const tally = new UsageTracker(null);
    const shares = [0, 80, 0, 80, ...Array<number>(12).fill(0)];
    const events = shares.flatMap((throttledPercent, second) =>
      tally.add(null, sampleAt(second, { throttledPercent })),
    );
    expect(events.map(({ data }) => data)).toEqual([{ active: true }, { active: false }]);
  });
});

describe("behaviour", () => {
  function seen(...steps: [Partial<Sample>, Counters?][]): Record<string, string> {
    const behaviour = new Behaviour({ ...NO_LIMITS, cpu: 0.5, memory: 64 * MIB, pids: 8 });
    for (const [figures, reading] of steps) behaviour.add(sampleAt(0, figures), "kernel", reading);
    return Object.fromEntries(behaviour.evidence().map(({ key, raw }) => [key, raw]));
  }
  const cpu = (clockMs: number, cpuMs: number): [object, Counters] => [{}, counters(clockMs, { cpuMs })];

  it("holds a sustained use of CPU against a sandbox, and not a burst", () => {
    expect(seen(cpu(0, 0), cpu(100, 200), cpu(5000, 2500))).toEqual({});
    expect(seen(cpu(0, 0), cpu(100, 200), cpu(5000, 9500))).toEqual({ "behaviour/cpu": "1.9" });
  });

  it("keeps the most memory that was held past the ask", () => {
    const held = (...sizes: number[]) => seen(...sizes.map((size): [object] => [{ memoryBytes: size * MIB }]));
    expect(held(64)).toEqual({});
    expect(held(100, 200, 10)).toEqual({ "behaviour/memory": String(200 * MIB) });
  });

  it("counts processes only as they grow, since a lowered limit kills none", () => {
    expect(seen([{ pids: 50 }], [{ pids: 49 }])).toEqual({});
    expect(seen([{ pids: 50 }], [{ pids: 51 }])).toEqual({ "behaviour/pids": "51" });
  });
});

it("gives the rates that two readings have, and leaves out those that they lack", () => {
  const sampler = new Sampler();
  const first = sampler.take({ kernel: counters(0, { diskWriteBytes: 0, ioStallMs: 0, scratchBytes: 7 }) }, now);
  expect(first).toMatchObject({ scratchBytes: 7 });
  expect(first).not.toHaveProperty("diskWriteBytesPerSecond");
  const second = sampler.take({ kernel: counters(2000, { diskWriteBytes: 4 * MIB, ioStallMs: 500 }) }, now);
  expect(second).toMatchObject({ diskWriteBytesPerSecond: 2 * MIB, ioPressurePercent: 25 });
  expect(second).not.toHaveProperty("networkInBytesPerSecond");
});
