import { formatBytes, formatCores, formatDuration, MIB, type Suggestions } from "../contract";
import type { Mark } from "../store/service-store";
import { formatGrowth, growthOf } from "./growth";
import type { Step } from "./steps";

const HOUR_MS = 3_600_000;
/** An hour of samples, which come once a second. */
const FEWEST_SAMPLES = 3600;
/** After a leak, a service must run for this long with no kill before it is believed to be mended. */
const MENDED_AFTER_MS = 24 * HOUR_MS;
/** A run that is killed sooner than this shows no curve from which to tell a leak. */
const SHORTEST_TELLING_RUN_MS = 60_000;
const FEWEST_STEPS_OF_A_RUN = 8;
const HEADROOM = 1.25;
/** A service is starved if it waits in this share of periods, for this share of the time. */
const STARVED = { percent: 25, share: 0.05 };

type Suggestion = Omit<Suggestions["items"][number], "limit">;
type Figure = "memoryBytes" | "pids" | "peakCpuPercent";

const none = (reason: string): Suggestion => ({ value: null, reason });
const roundUp = (value: number, unit: number, least: number): number =>
  Math.max(least, Math.ceil(value / unit - 1e-9) * unit);
const valuesOf = (steps: Step[], figure: Figure): number[] => steps.flatMap((step) => step[figure] ?? []);

function tooLittle(steps: Step[], figure: Figure): Suggestion | null {
  const samples = steps.reduce((sum, step) => sum + (step[figure] === null ? 0 : step.count), 0);
  if (samples >= FEWEST_SAMPLES) return null;
  return none(
    samples === 0
      ? "It has not been measured."
      : `It needs an hour of history, and has ${samples < 60 ? "under a minute" : formatDuration(Math.floor(samples / 60) * 60_000)}.`,
  );
}

/** The growth in the latest run that is long enough to show any, since each start begins a new curve. */
function lastGrowth(steps: Step[], marks: Mark[], figure: Figure): number | null {
  const starts = [-Infinity, ...marks.flatMap(({ kind, at }) => (kind === "start" ? at : []))];
  const runs = starts.map((start, index) =>
    steps.filter(({ at }) => at > start && at < (starts[index + 1] ?? Infinity)),
  );
  const run = runs.findLast(({ length }) => length >= FEWEST_STEPS_OF_A_RUN) ?? [];
  // The last step of a run that ended also holds the start of the next.
  return growthOf(run.slice(0, -1).map((step) => ({ ms: step.at, value: step[figure] })));
}

function memory(all: Step[], marks: Mark[], now: number): Suggestion {
  const kills = marks.flatMap(({ at, kill }) => (kill ? { at, ...kill } : []));
  const leak = kills.findLast(({ bytesPerSecond }) => bytesPerSecond !== null);
  const last = kills.at(-1);
  if (leak?.bytesPerSecond && last && now - last.at < MENDED_AFTER_MS) {
    return none(
      `It grows ${formatGrowth(leak.bytesPerSecond)} until it is killed. A larger limit would only put that off.`,
    );
  }
  // What it used while it leaked says nothing of what it needs.
  const steps = leak && last ? all.filter(({ at }) => at > last.at) : all;
  const kill = leak ? undefined : last;
  if (kill && kill.watchedMs < SHORTEST_TELLING_RUN_MS && now - kill.at < MENDED_AFTER_MS) {
    return none("It was killed too soon after its start to tell a leak from a need.");
  }
  const lack = tooLittle(steps, "memoryBytes");
  if (lack) return lack;
  const growth = lastGrowth(steps, marks, "memoryBytes");
  if (growth) return none(`It grows ${formatGrowth(growth)}, and has not levelled off.`);

  const peak = Math.max(...valuesOf(steps, "memoryBytes"));
  const size = (bytes: number): number => roundUp(bytes, 16 * MIB, 32 * MIB);
  if (kill?.limitBytes && 1.5 * kill.limitBytes > HEADROOM * peak) {
    const reason = `It was killed at ${formatBytes(kill.limitBytes)} by a sudden rise. This is half as much again, and it may need more.`;
    return { value: size(1.5 * kill.limitBytes), reason };
  }
  return { value: size(HEADROOM * peak), reason: `Its peak of ${formatBytes(peak)}, and a quarter more, rounded up.` };
}

function cpu(steps: Step[], hostCores: number): Suggestion {
  const lack = tooLittle(steps, "peakCpuPercent");
  if (lack) return lack;
  const cores = (percent: number): number => Math.min(hostCores, roundUp(percent, 5, 10) / 100);
  const limit = steps.at(-1)?.limits.cpu.value;
  const under = steps.filter(({ limits }) => limits.cpu.value === limit);
  const starved =
    under.filter(({ throttledPercent }) => (throttledPercent ?? 0) >= STARVED.percent).length / under.length;
  if (limit && starved >= STARVED.share) {
    const reason = `It waited at ${formatCores(limit / 100)} for ${Math.round(100 * starved)}% of the time. This is up to twice that, and it may need more.`;
    return { value: cores(2 * limit), reason };
  }
  const peaks = valuesOf(steps, "peakCpuPercent").sort((a, b) => a - b);
  const usual = peaks[Math.ceil(0.95 * peaks.length) - 1] ?? 0;
  return {
    value: cores(HEADROOM * usual),
    reason: `The 95th percentile of its bursts, ${formatCores(usual / 100)}, and a quarter more, rounded up.`,
  };
}

function pids(steps: Step[], marks: Mark[]): Suggestion {
  const lack = tooLittle(steps, "pids");
  if (lack) return lack;
  if (lastGrowth(steps, marks, "pids")) return none("Their number grows, and has not levelled off.");
  const peak = Math.max(...valuesOf(steps, "pids"));
  const limit = steps.at(-1)?.limits.pids.value;
  if (limit && peak >= 0.9 * limit)
    return none(`They have reached ${peak} of ${limit}, which hides how many it needs.`);
  return { value: roundUp(2 * peak, 16, 32), reason: `Twice its peak of ${peak}, rounded up.` };
}

/** What each limit could be, from a service's history, oldest first. A figure that keeps growing gets no limit. */
export function suggestLimits(steps: Step[], marks: Mark[], now: number, hostCores = Infinity): Suggestions["items"] {
  return [
    { limit: "cpu", ...cpu(steps, hostCores) },
    { limit: "memory", ...memory(steps, marks, now) },
    { limit: "pids", ...pids(steps, marks) },
  ];
}
