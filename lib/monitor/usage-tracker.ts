import { NO_USAGE, type EventBody, type Sample, type Usage } from "../contract";
import type { Counters } from "../kernel/counters";
import { RUNTIME_THREADS } from "../limits/each/pids";

const COUNTED_EVENTS = { oomKills: "oom-kill", forksRefused: "forks-refused" } as const;
/** A fork loop would otherwise make an event of every sample. */
const EVENT_SPACING_MS = 1000;
const THROTTLED_PERCENT = 20;
/** A bursty service would otherwise start and stop all day. */
const THROTTLING_ENDS_MS = 10_000;
/** How long after the engine announces an exec its runtime's threads may still be in the cgroup. */
const EXEC_START_MS = 3000;

const larger = (a: number | null, b: number | null): number | null => (a === null ? b : Math.max(a, b ?? a));

/** An execution's totals and peaks, and the events that show in its counters. */
export class UsageTracker {
  usage: Usage = NO_USAGE;
  private readonly reported = { oomKills: { count: 0, at: 0 }, forksRefused: { count: 0, at: 0 } };
  private throttledAt: number | null = null;
  /** The kernel's peak of PIDs, as far as the runtime's own threads explain it. Null until it is first read. */
  private runtimePeak: number | null;
  private execUntil = 0;

  /**
   * `baseline` is what the sandbox had used before the code came; null counts from the container's start.
   * `earlierPeakBytes` is the peak of memory that earlier executions left in it, which is not this one's.
   */
  constructor(
    private readonly baseline: Counters | null,
    private readonly earlierPeakBytes = -1,
  ) {
    this.runtimePeak = baseline?.peakPids ?? null;
  }

  /** The engine is about to start another process in the container, such as a health check. */
  expectExec(now = Date.now()): void {
    this.execUntil = now + EXEC_START_MS;
  }

  /** Returns the events that this reading shows. `last` lets out any that were being spaced. */
  add(counters: Counters | null | undefined, sample: Sample | null, last = false): EventBody[] {
    const now = sample ? Date.parse(sample.at) : Date.now();
    const before = this.usage;
    const total = (counter: "cpuMs" | "throttledMs" | "oomKills" | "forksRefused"): number | null => {
      const now = counters?.[counter] ?? null;
      return now === null ? before[counter] : Math.max(0, Math.round(now - (this.baseline?.[counter] ?? 0)));
    };
    const peak = counters?.peakMemoryBytes ?? -1;
    this.usage = {
      ...before,
      cpuMs: total("cpuMs"),
      throttledMs: total("throttledMs"),
      peakMemoryBytes: larger(
        before.peakMemoryBytes,
        peak > this.earlierPeakBytes ? peak : (counters?.memoryBytes ?? null),
      ),
      peakPids: larger(before.peakPids, larger(this.programsPeak(counters, now), sample?.pids ?? null)),
      oomKills: total("oomKills"),
      forksRefused: total("forksRefused"),
    };
    return [...this.countedEvents(now, last), ...(sample ? this.throttlingEvents(sample, now) : [])];
  }

  /** Goes on from an earlier server's totals, so that their events are not made twice. */
  resume(usage: Usage): void {
    this.usage = usage;
    this.reported.oomKills.count = usage.oomKills ?? 0;
    this.reported.forksRefused.count = usage.forksRefused ?? 0;
  }

  /** The runtime's threads leave a peak at the start and at each exec. Only one that they cannot explain is the program's. */
  private programsPeak(counters: Counters | null | undefined, now: number): number | null {
    const peak = counters?.peakPids ?? null;
    if (peak === null) return null;
    // A refused fork shows that the count stood at its limit, however high the runtime's peak was.
    if ((counters?.forksRefused ?? 0) > (this.baseline?.forksRefused ?? 0)) return peak;
    const runtimeWasIn = this.runtimePeak === null || now < this.execUntil;
    const explained = runtimeWasIn && peak <= (counters?.pids ?? 0) + RUNTIME_THREADS;
    this.runtimePeak = explained ? peak : (this.runtimePeak ?? 0);
    return peak > this.runtimePeak ? peak : null;
  }

  private countedEvents(now: number, last: boolean): EventBody[] {
    return (["oomKills", "forksRefused"] as const).flatMap((counter) => {
      const total = this.usage[counter] ?? 0;
      const { count, at } = this.reported[counter];
      if (total <= count || (!last && now - at < EVENT_SPACING_MS)) return [];
      this.reported[counter] = { count: total, at: now };
      return { type: COUNTED_EVENTS[counter], data: { count: total - count } };
    });
  }

  private throttlingEvents({ throttledPercent }: Sample, now: number): EventBody[] {
    const wasActive = this.throttledAt !== null;
    if ((throttledPercent ?? 0) >= THROTTLED_PERCENT) this.throttledAt = now;
    else if (this.throttledAt !== null && now - this.throttledAt > THROTTLING_ENDS_MS) this.throttledAt = null;
    const active = this.throttledAt !== null;
    return active === wasActive ? [] : [{ type: "throttling", data: { active } }];
  }
}
