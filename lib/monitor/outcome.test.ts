import { describe, expect, it } from "vitest";
import { GIB, MIB, NO_USAGE, type EngineFacts, type Verdict } from "../contract";
import type { Counters } from "../kernel/counters";
import { OomWatch } from "./oom-watch";
import { outcomeOf, type ExitFacts, type OomFacts } from "./outcome";

const QUIET: OomFacts = {
  counted: false,
  reported: false,
  reportIsKill: false,
  ownLimitBytes: 80 * MIB,
  sharedLimitBytes: null,
  peakRead: false,
};
type Changes = Partial<Omit<ExitFacts, "oom" | "usage">> & {
  oom?: Partial<OomFacts>;
  usage?: Partial<ExitFacts["usage"]>;
};

const ending = (kind: ExitFacts["kind"], { oom, usage, ...rest }: Changes) =>
  outcomeOf({
    kind,
    exitCode: 137,
    stop: null,
    engineSignal: null,
    containerLost: false,
    outputCut: false,
    oom: { ...QUIET, ...oom },
    usage: { ...NO_USAGE, oomKills: 0, peakMemoryBytes: 5 * MIB, ...usage },
    ...rest,
  });
const counted = (peakMiB: number, oom: Partial<OomFacts> = {}): Changes => ({
  oom: { counted: true, peakRead: true, ...oom },
  usage: { oomKills: 1, peakMemoryBytes: peakMiB * MIB },
});

describe.each(["managed", "observed"] as const)("a %s execution", (kind) => {
  it.each<[string, Changes, object]>([
    ["exits by itself", { exitCode: 3 }, { outcome: "exited", exitCode: 3 }],
    ["exits 137 by itself", {}, { outcome: "exited" }],
    ["exits 137 long after a child's kill", { usage: { oomKills: 1 } }, { outcome: "exited" }],
    ["outlives a child's kill", { ...counted(80), exitCode: 0 }, { outcome: "exited", usage: { oomKills: 1 } }],
    ["is killed at its limit", counted(80), { outcome: "oom-killed", signal: "SIGKILL", cause: null }],
    [
      "is killed between two readings",
      { oom: { reported: true } },
      { outcome: "oom-killed", cause: null, usage: { oomKills: 1, peakMemoryBytes: null } },
    ],
    [
      "is killed at a parent's ceiling",
      counted(58, { sharedLimitBytes: 96 * MIB }),
      { cause: { code: "shared-memory-limit", message: expect.stringContaining("96 MiB") } },
    ],
    ["is killed at its limit while a parent is full", counted(80, { sharedLimitBytes: 96 * MIB }), { cause: null }],
    ["is killed well below its limit", counted(20), { outcome: "oom-killed", cause: { code: "out-of-memory" } }],
    [
      "ends just after a report that may be a neighbour's",
      { exitCode: 0, oom: { reported: true } },
      { outcome: "exited", usage: { oomKills: null } },
    ],
    [
      "ends just after a report that can only be its own",
      { exitCode: 1, oom: { reported: true, reportIsKill: true } },
      { outcome: "exited", usage: { oomKills: 1 } },
    ],
    [
      "is killed through the engine after a child's kill",
      { ...counted(80), engineSignal: 9, containerLost: kind === "managed" },
      { outcome: "killed" },
    ],
    ["is stopped by an admin", { exitCode: 0, stop: { outcome: "killed", by: "ada" } }, { outcome: "killed" }],
  ])("%s", (_, facts, expected) => {
    expect(ending(kind, facts)).toMatchObject(expected);
  });
});

it.each<[string, Changes, object]>([
  ["is stopped at its deadline", { stop: { outcome: "timed-out" } }, { outcome: "timed-out", signal: "SIGKILL" }],
  ["had ended when its deadline was noticed", { stop: { outcome: "timed-out" }, exitCode: 0 }, { outcome: "exited" }],
  ["prints too much and ends", { exitCode: 0, outputCut: true }, { outcome: "output-limit" }],
  [
    "loses its container",
    { exitCode: null, containerLost: true },
    { outcome: "killed", cause: { code: "sandbox-removed" } },
  ],
  ["has no exit code", { exitCode: null }, { outcome: "error", cause: { code: "engine-error" } }],
  [
    "loses its runtime",
    { exitCode: 128, containerLost: true },
    { outcome: "error", cause: { code: "runtime-failed" } },
  ],
  ["has its runtime killed", { exitCode: 128, containerLost: true, engineSignal: 9 }, { outcome: "killed" }],
  ["exits 128 by itself", { exitCode: 128 }, { outcome: "exited" }],
])("a program that %s", (_, facts, expected) => {
  expect(ending("managed", facts)).toMatchObject(expected);
});

it.each<[string, Changes, string]>([
  ["handles a stop", { exitCode: 0, engineSignal: 15 }, "exited"],
  ["dies of a stop", { exitCode: 143, engineSignal: 15 }, "killed"],
  ["ends unseen", { exitCode: null }, "unknown"],
])("a service that %s", (_, facts, outcome) => {
  expect(ending("observed", facts).outcome).toBe(outcome);
});

describe("an OOM report", () => {
  const engine = { cgroupVersion: 1, memoryBytes: GIB } as EngineFacts;
  const limit = { kind: "value", value: 80 * MIB };
  const verdicts = [{ limit: "memory", recorded: limit, effective: limit }] as Verdict[];
  const reading = (oomKills: number | null, hits = 0) =>
    ({ oomKills, peakMemoryBytes: MIB, sharedMemory: { limitBytes: 96 * MIB, hits } }) as Counters;

  it.each<[string, [number, Counters][], number, Partial<OomFacts>]>([
    ["is answered by a later count of none", [[6000, reading(0)]], 7000, { reported: false, counted: false }],
    ["is not answered by a count that came before the kill", [[5010, reading(0)]], 5200, { reported: true }],
    ["is not added to the kill that it is about", [[5010, reading(1)]], 5200, { reported: false, counted: true }],
    ["explains no end long after", [[5010, reading(1)]], 60_000, { reported: false, counted: false }],
    ["goes with a parent's count that grew", [[5100, reading(null, 9)]], 5200, { sharedLimitBytes: 96 * MIB }],
    ["does not go with one that stood still", [[5100, reading(null)]], 5200, { sharedLimitBytes: null }],
  ])("%s", (_, readings, endAt, expected) => {
    const watch = new OomWatch(null);
    watch.add(reading(0), 4000);
    watch.report(5000);
    for (const [at, counters] of readings) watch.add(counters, at);
    expect(watch.facts({ verdicts, engineFacts: engine }, endAt)).toMatchObject(expected);
  });
});
