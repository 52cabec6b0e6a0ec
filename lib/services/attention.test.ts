import { describe, expect, it } from "vitest";
import { MIB } from "../contract";
import { attentionOf, type ContainerFacts, type End, type Use } from "./attention";
import { recordedEnd, type Ended } from "./recorded-end";

const NOW = Date.parse("2026-06-01T12:00:00Z");
const ago = (seconds: number) => NOW - seconds * 1000;
const HELD = { cpu: 0.1, memory: 256 * MIB, pids: 100 };

const base = {
  createdAt: ago(9999),
  removed: false,
  running: null,
  end: null,
  kills: [],
  loopEnds: [],
  restartCount: 0,
};
const running = (
  own: Partial<NonNullable<ContainerFacts["running"]>> = {},
  more: Partial<ContainerFacts> = {},
): ContainerFacts => ({
  ...base,
  running: { held: HELD, frozen: false, failingCheck: null, lastMinute: [], ...own },
  ...more,
});
const end = (seconds: number, own: Partial<End> = {}): End => ({
  at: ago(seconds),
  summary: "Exited 1 after 2 s",
  crashed: true,
  waiting: false,
  outOfRestarts: false,
  lastLines: [],
  ...own,
});
const ended = (seconds: number, own: Partial<End> = {}, more: Partial<ContainerFacts> = {}): ContainerFacts => ({
  ...base,
  end: end(seconds, own),
  ...more,
});
const kills = (...seconds: number[]) =>
  seconds.map((each) => ({ at: ago(each), count: 1, limitBytes: 256 * MIB, bytesPerSecond: null }));
const loop = (...seconds: number[]) => ({ loopEnds: seconds.map(ago) });
/** A sample a second, the last of them now. */
const using = (seconds: number, use: (second: number) => Partial<Use>, held = {}) => {
  const lastMinute = Array.from({ length: seconds }, (_, second) => ({
    at: ago(seconds - 1 - second),
    throttledPercent: 0,
    memoryBytes: MIB,
    pids: 1,
    ...use(second),
  }));
  return running({ lastMinute, held: { ...HELD, ...held } });
};

/** Throttled throughout, with a sample every 5 s from `first` to `last` seconds ago. */
const sparse = (first: number, last: number) => {
  const use = { throttledPercent: 90, memoryBytes: MIB, pids: 1 };
  return running({
    lastMinute: Array.from({ length: (first - last) / 5 + 1 }, (_, index) => ({ ...use, at: ago(first - 5 * index) })),
  });
};

it.each<[string, ContainerFacts[], string]>([
  ["an idle service", [using(60, () => ({}))], ""],
  ["a minute of throttling in sparse samples", [sparse(64, 4)], "throttled"],
  ["throttling of which the samples have stopped", [sparse(60, 20)], ""],
  ["a crash", [ended(10)], "down"],
  ["a crash of weeks ago", [ended(2e6, {}, { createdAt: ago(3e6) })], "down"],
  ["a crash so new that a stop may yet explain it", [ended(1)], ""],
  ["a clean exit, or a stop by a person", [ended(10, { crashed: false })], ""],
  ["a crash that was removed", [ended(10, {}, { removed: true })], ""],
  ["one crash that waits for its restart", [ended(10, { waiting: true }, loop(10))], ""],
  ["one crash, after which it came back", [running({}, { end: end(10), ...loop(10) })], ""],
  ["a crash that a new container replaced", [ended(10), running({}, { createdAt: ago(5) })], ""],
  ["a crash of one replica of two", [ended(10), running()], "down"],
  ["three crashes, and it runs just now", [running({}, loop(30, 20, 10))], "restarting"],
  ["three crashes, and it waits", [ended(10, { waiting: true }, loop(30, 20, 10))], "restarting"],
  ["three crashes, and then five calm minutes", [running({}, loop(330, 320, 310))], ""],
  ["three crashes in an hour", [running({}, loop(3000, 1500, 10))], ""],
  ["three replicas that crashed once each", [1, 2, 3].map(() => running({}, loop(10))), ""],
  ["one replica of three that loops", [running(), running({}, loop(30, 20, 10)), running()], "restarting"],
  [
    "three containers in turn that removed themselves",
    [30, 20, 10].map((at) => ended(at, {}, { removed: true, ...loop(at) })),
    "restarting",
  ],
  ["a loop that ran out of restarts", [ended(10, { outOfRestarts: true }, loop(30, 20, 10))], "down"],
  ["a job that succeeded at its fourth try", [ended(5, { crashed: false }, loop(30, 20, 10))], ""],
  ["a kill of one of its processes", [running({}, { kills: kills(299) })], "oom-killed"],
  ["a kill of long ago", [running({}, { kills: kills(301) })], ""],
  ["a kill that was its end", [ended(10, {}, { kills: kills(10) })], "down oom-killed"],
  [
    "a freeze, which is also at the limit",
    [running({ ...using(60, () => ({ memoryBytes: 256 * MIB })).running, frozen: true })],
    "frozen",
  ],
  ["a check that fails in silence", [running({ failingCheck: "" })], "unhealthy"],
  ["a minute of throttling", [using(60, () => ({ throttledPercent: 90 }))], "throttled"],
  ["half a minute of it, since its start", [using(30, () => ({ throttledPercent: 100 }))], ""],
  ["bursts of it", [using(60, (second) => ({ throttledPercent: second % 3 === 0 ? 100 : 0 }))], ""],
  ["throttling that cannot be measured", [using(60, () => ({ throttledPercent: null }))], ""],
  ["a minute near its memory limit", [using(60, () => ({ memoryBytes: 240 * MIB }))], "near-limit"],
  [
    "memory that touches its limit and falls",
    [using(60, (second) => ({ memoryBytes: (second === 30 ? 100 : 250) * MIB }))],
    "",
  ],
  ["as much under a limit that is not held", [using(60, () => ({ memoryBytes: 240 * MIB }), { memory: null })], ""],
  ["a minute near its process limit", [using(60, () => ({ pids: 95 }))], "near-limit"],
  ["one process under a limit of one", [using(60, () => ({}), { pids: 1 })], ""],
])("%s", (_name, containers, kinds) => {
  expect(
    attentionOf(containers, NOW)
      .map(({ kind }) => kind)
      .join(" "),
  ).toBe(kinds);
});

it.each<[ContainerFacts[], string]>([
  [[running({}, { kills: kills(290, 200, 100, 50, 30, 20, 10) })], "Killed at 256 MiB, 7 times in 5 minutes."],
  [[running({}, { kills: [{ ...kills(1)[0]!, limitBytes: null }] })], "Killed when memory ran out."],
  [
    [running({}, { kills: [{ ...kills(1)[0]!, bytesPerSecond: 2 * MIB }] })],
    "Killed at 256 MiB. It grows 2 MiB a second until it is killed.",
  ],
  [
    [ended(9, { outOfRestarts: true }), running()],
    "Exited 1 after 2 s. It has run out of restarts. 1 other container of it runs.",
  ],
  [
    [running({}, { end: end(9), restartCount: 12, ...loop(30, 20, 9) })],
    "Restarted 12 times. Last time: Exited 1 after 2 s.",
  ],
  [[running({ failingCheck: "\x1b[31mno\x1b[0m\r\nanswer\x07\n" })], "Its health check fails: “no answer”"],
  [[running({ failingCheck: "x".repeat(5000) })], `Its health check fails: “${"x".repeat(200)}…”`],
  [
    [using(60, () => ({ throttledPercent: 92.4 }))],
    "It has waited for CPU in 92% of periods for a minute, at its limit of 0.1 cores.",
  ],
  [
    [using(60, () => ({ memoryBytes: 240 * MIB, pids: 99 }))],
    "Memory stays at 240 MiB of 256 MiB. Processes stay at 99 of 100.",
  ],
])("says why in words: %#", (containers, summary) => {
  expect(attentionOf(containers, NOW)[0]?.summary).toBe(summary);
});

it("keeps attention and its time for a service that is on the edge", () => {
  const edge = [using(60, () => ({ throttledPercent: 45 }))];
  const before = [{ kind: "throttled" as const, summary: "", since: "earlier", lastLines: [] }];
  expect(attentionOf(edge, NOW)).toEqual([]);
  expect(attentionOf(edge, NOW, before)).toMatchObject([{ kind: "throttled", since: "earlier" }]);
});

describe("an end that nobody saw", () => {
  const policy = (when: Ended["restart"]["when"], count = 0, waiting = false) => ({
    restart: { when, count, most: 3, waiting },
  });
  it.each<[string, Partial<Ended>, boolean]>([
    ["exit 0", { exitCode: 0 }, false],
    ["exit 1", {}, true],
    ["the code of SIGTERM", { exitCode: 143 }, false],
    ["the code of SIGKILL", { exitCode: 137 }, false],
    ["the same with an OOM", { exitCode: 137, oomKilled: true }, true],
    ["a shell that someone left after a typo", { exitCode: 127, interactive: true }, false],
    ["one that would always be restarted, and was not", policy("always", 5), false],
    ["one that has restarts left", policy("on-failure", 1), false],
    ["one that has none left", policy("on-failure", 3), true],
    ["one that waits", policy("always", 5, true), true],
    ["a start that failed", { exitCode: 128, startError: "port is already allocated", ...policy("always") }, true],
  ])("%s", (_name, own, crashed) => {
    const record = { exitCode: 1, oomKilled: false, startError: null, interactive: false, ...policy("never"), ...own };
    expect(recordedEnd(record, NOW).crashed).toBe(crashed);
  });
});
