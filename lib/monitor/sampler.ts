import type { ActivityFigure, Sample } from "../contract";
import type { Counters } from "../kernel/counters";

type Source = "kernel" | "stats";
export type Readings = Partial<Record<Source, Counters | null>>;
type Counter = Exclude<keyof Counters, "sharedMemory">;

/** Each rate, the counter that it comes from, and what turns its growth in a millisecond into its unit. */
const RATES: [ActivityFigure, Counter, number][] = [
  ["diskReadBytesPerSecond", "diskReadBytes", 1000],
  ["diskWriteBytesPerSecond", "diskWriteBytes", 1000],
  ["networkInBytesPerSecond", "networkInBytes", 1000],
  ["networkOutBytesPerSecond", "networkOutBytes", 1000],
  ["cpuPressurePercent", "cpuStallMs", 100],
  ["memoryPressurePercent", "memoryStallMs", 100],
  ["ioPressurePercent", "ioStallMs", 100],
];

const tenth = (value: number): number => Math.round(value * 10) / 10;

/** Null if either reading lacks the counter, or it went backwards. */
function growth(now: Counters, before: Counters | null | undefined, counter: Counter): number | null {
  const [later, earlier] = [now[counter], before?.[counter]];
  return later == null || earlier == null || later < earlier ? null : later - earlier;
}

/** Turns running totals into samples. Each figure comes from stats where stats has it, and else from the kernel. */
export class Sampler {
  private previous: Readings = {};

  /** Keeps a reading as the start of the next interval. */
  remember(readings: Readings): void {
    this.previous = { kernel: readings.kernel ?? this.previous.kernel, stats: readings.stats ?? this.previous.stats };
  }

  /** For a source that pauses, whose next rate would otherwise be the mean of the whole pause. */
  forget(source: Source): void {
    this.previous = { ...this.previous, [source]: null };
  }

  take(readings: Readings, at: Date): Sample {
    const having = (counter: Counter): Source[] =>
      (["stats", "kernel"] as const).filter((source) => readings[source]?.[counter] != null);

    const rates = having("cpuMs").map((source) => ({ source, ...this.cpuRate(readings[source] as Counters, source) }));
    const cpu = rates.find((rate) => rate.percent !== null) ?? rates[0];
    const [memorySource = null] = having("memoryBytes");
    const [pidsSource = null] = having("pids");
    const { memoryBytes = null, inactiveFileBytes = null } = (memorySource && readings[memorySource]) ?? {};
    const cacheBytes =
      memoryBytes !== null && inactiveFileBytes !== null && inactiveFileBytes < memoryBytes ? inactiveFileBytes : null;
    const activity = this.activity(readings);
    this.remember(readings);

    return {
      at: at.toISOString(),
      cpuPercent: cpu?.percent ?? null,
      throttledPercent: rates.find((rate) => rate.throttled !== null)?.throttled ?? null,
      memoryBytes: memoryBytes === null ? null : memoryBytes - (cacheBytes ?? 0),
      cacheBytes,
      pids: (pidsSource && readings[pidsSource]?.pids) ?? null,
      ...activity,
      sources: { cpu: cpu?.source ?? null, memory: memorySource, pids: pidsSource },
    };
  }

  private activity(readings: Readings): Pick<Sample, ActivityFigure> {
    const scratchBytes = readings.kernel?.scratchBytes ?? readings.stats?.scratchBytes;
    const found: Pick<Sample, ActivityFigure> = scratchBytes == null ? {} : { scratchBytes };
    for (const source of ["kernel", "stats"] as const) {
      const [now, before] = [readings[source], this.previous[source]];
      const wallMs = now && growth(now, before, "clockMs");
      if (!wallMs) continue;
      for (const [figure, counter, scale] of RATES) {
        const grown = growth(now, before, counter);
        if (grown === null) continue;
        const rate = (scale * grown) / wallMs;
        found[figure] ??= scale === 100 ? tenth(Math.min(100, rate)) : Math.round(rate);
      }
    }
    return found;
  }

  /** CPU time over wall time. Docker's own formula reads several times too high on Podman. */
  private cpuRate(now: Counters, source: Source): { percent: number | null; throttled: number | null } {
    const since = (counter: Counter): number | null => growth(now, this.previous[source], counter);
    const [wallMs, cpuMs, periods, throttled] = [
      since("clockMs"),
      since("cpuMs"),
      since("periods"),
      since("throttledPeriods"),
    ];
    return {
      percent: wallMs && cpuMs !== null ? tenth((100 * cpuMs) / wallMs) : null,
      throttled:
        periods === null || throttled === null ? null : tenth(Math.min(100, (100 * throttled) / (periods || 1))),
    };
  }
}
