import type { Limits, Sample } from "../contract";
import type { Counters } from "../kernel/counters";
import type { RawEvidence } from "../kernel/source";
import { CPU_WINDOW_MS } from "../limits/each/cpu";

type Watched = "cpu" | "memory" | "pids";

/** The most that a sandbox was seen to use past each ask. The limit itself decides whether that is more than noise. */
export class Behaviour {
  private readonly highest = new Map<Watched, number>();
  private readonly windows: Partial<Record<"kernel" | "stats", Counters>> = {};
  private lastPids: number | null = null;

  constructor(private readonly asked: Limits) {}

  add(sample: Sample, source: "kernel" | "stats", counters: Counters | null | undefined): void {
    this.note("memory", sample.memoryBytes);
    // Only growth counts: a limit that is lowered leaves the processes that were there.
    if (sample.pids !== null && sample.pids > (this.lastPids ?? Infinity)) this.note("pids", sample.pids);
    this.lastPids = sample.pids;

    if (counters?.cpuMs == null) return;
    const start = (this.windows[source] ??= counters);
    const wallMs = counters.clockMs - start.clockMs;
    if (wallMs < CPU_WINDOW_MS) return;
    this.note("cpu", Math.round((100 * (counters.cpuMs - (start.cpuMs ?? counters.cpuMs))) / wallMs) / 100);
    this.windows[source] = counters;
  }

  evidence(): RawEvidence[] {
    return [...this.highest].map(([limit, used]) => ({
      key: `behaviour/${limit}`,
      source: "behaviour",
      path: "samples: highest use",
      raw: String(used),
    }));
  }

  private note(limit: Watched, used: number | null): void {
    const asked = this.asked[limit];
    if (used !== null && asked !== null && used > (this.highest.get(limit) ?? asked)) this.highest.set(limit, used);
  }
}
