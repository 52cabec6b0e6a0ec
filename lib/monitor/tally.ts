import { NO_USAGE, type EventBody, type Sample, type Usage } from "../contract";
import type { Counters } from "../kernel/counters";

const COUNTED_EVENTS = { oomKills: "oom-kill", forksRefused: "forks-refused" } as const;
/** A fork loop would otherwise make an event of every sample. */
const EVENT_SPACING_MS = 1000;
const THROTTLED_PERCENT = 20;
/** A bursty service would otherwise start and stop all day. */
const THROTTLING_ENDS_MS = 10_000;

const larger = (a: number | null, b: number | null): number | null => (a === null ? b : Math.max(a, b ?? a));

/** An execution's totals and peaks, and the events that show in its counters. */
export class Tally {
  usage: Usage = NO_USAGE;
  private readonly reported = { oomKills: { count: 0, at: 0 }, forksRefused: { count: 0, at: 0 } };
  private throttledAt: number | null = null;

  /** `baseline` is what the sandbox had used before the code came; null counts from the container's start. */
  constructor(private readonly baseline: Counters | null) {}

  /** Returns the events that this reading shows. `last` lets out any that were being spaced. */
  add(counters: Counters | null | undefined, sample: Sample, last = false): EventBody[] {
    const before = this.usage;
    const total = (counter: "cpuMs" | "throttledMs" | "oomKills" | "forksRefused"): number | null => {
      const now = counters?.[counter] ?? null;
      return now === null ? before[counter] : Math.max(0, Math.round(now - (this.baseline?.[counter] ?? 0)));
    };
    // The runtime's own threads leave a peak before the code starts. Only a higher one is the code's.
    const kernelPids = (counters?.peakPids ?? 0) > (this.baseline?.peakPids ?? 0) ? (counters?.peakPids ?? null) : null;
    this.usage = {
      wallMs: before.wallMs,
      cpuMs: total("cpuMs"),
      throttledMs: total("throttledMs"),
      peakMemoryBytes: larger(before.peakMemoryBytes, counters?.peakMemoryBytes ?? counters?.memoryBytes ?? null),
      peakPids: larger(before.peakPids, larger(kernelPids, sample.pids)),
      oomKills: total("oomKills"),
      forksRefused: total("forksRefused"),
    };
    const now = Date.parse(sample.at);
    return [...this.countedEvents(now, last), ...this.throttlingEvents(sample, now)];
  }

  /** Goes on from an earlier server's totals, so that their events are not made twice. */
  resume(usage: Usage): void {
    this.usage = usage;
    this.reported.oomKills.count = usage.oomKills ?? 0;
    this.reported.forksRefused.count = usage.forksRefused ?? 0;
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
