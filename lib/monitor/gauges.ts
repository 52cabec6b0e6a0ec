import type { Sample } from "../contract";
import type { Engine } from "../engine/engine";
import type { Counters } from "../kernel/counters";
import type { KernelSource, RawEvidence } from "../kernel/source";
import { Sampler, type Readings } from "./sampler";

/** Without a frame for this long, the kernel stands in. A slow engine sends one every 5 s. */
const STATS_SILENT_MS = { withKernel: 1600, without: 7000 };
/** A rate over less than this is mostly noise. */
const MIN_INTERVAL_MS = 400;

export interface Measured {
  sample: Sample;
  readings: Readings;
  /** Null unless the reading came from stats. */
  evidence: RawEvidence[] | null;
}

export interface Demand {
  /** The engine has too many containers to stream stats for each. */
  crowded: boolean;
  /** Someone has looked at gauges lately. */
  looked: boolean;
  /** Seconds to leave out between two samples, which a server that watches thousands of containers must. */
  skipSeconds: number;
}

/** Decides when a sandbox is sampled, and from what: its stats stream, its kernel counters, or both. */
export class Gauges {
  private readonly sampler = new Sampler();
  private stream: AbortController | null = null;
  private lastFrameAt = -Infinity;
  private lastSampleAt = -Infinity;
  private restMs = MIN_INTERVAL_MS;
  private reading = false;
  private kernelLacksFigures = false;
  private closed = false;

  constructor(
    private readonly engine: Engine,
    private readonly containerId: string,
    private readonly kernel: KernelSource | null,
    private readonly onMeasured: (measured: Measured) => void,
  ) {}

  /** Call every second. Where the kernel can be read, stats are streamed only for someone who looks, as they cost far more. */
  tick({ crowded, looked, skipSeconds }: Demand): void {
    this.restMs = MIN_INTERVAL_MS + 1000 * skipSeconds;
    const { hasCgroups, hasSlowStats } = this.engine;
    const local = this.kernel?.from === "host";
    // With no cgroups, stats describe the cgroup that the daemon happens to be in.
    if (!hasCgroups || (local && (crowded || hasSlowStats || (!looked && !this.kernelLacksFigures)))) this.stopStats();
    else if (!this.stream) void this.followStats();

    const now = performance.now();
    const silent = now - this.lastFrameAt > STATS_SILENT_MS[this.kernel ? "withKernel" : "without"];
    const awaitingFirstFrame = this.stream && !this.kernel && this.lastFrameAt === -Infinity;
    if (silent && !awaitingFirstFrame && now - this.lastSampleAt > this.restMs) void this.measure();
  }

  /** Takes a sample now, if the kernel's counters can be read. */
  async measureKernel(): Promise<void> {
    if (this.kernel) await this.measure();
  }

  /** A reader inside the sandbox can be slow, so only one read is under way at a time. */
  private async measure(stats: Counters | null = null, evidence: RawEvidence[] | null = null): Promise<void> {
    let kernel: Counters | null = null;
    if (this.kernel && !this.reading) {
      this.reading = true;
      kernel = await this.kernel.counters();
      this.reading = false;
    } else if (this.kernel && !stats) return;
    if (!this.closed) this.record({ kernel, stats }, evidence);
  }

  record(readings: Readings, evidence: RawEvidence[] | null = null): void {
    const { kernel } = readings;
    if (kernel) this.kernelLacksFigures = kernel.cpuMs === null || kernel.memoryBytes === null;
    this.lastSampleAt = performance.now();
    this.onMeasured({ sample: this.sampler.take(readings, new Date()), readings, evidence });
  }

  close(): void {
    this.closed = true;
    this.stopStats();
  }

  private stopStats(): void {
    if (this.stream) this.sampler.forget("stats");
    this.stream?.abort();
    this.stream = null;
    this.lastFrameAt = -Infinity;
  }

  private async followStats(): Promise<void> {
    const stream = (this.stream = new AbortController());
    try {
      for await (const { counters, evidence } of this.engine.stats(this.containerId, stream.signal)) {
        const stats = this.ownFigures(counters);
        this.lastFrameAt = performance.now();
        const restedMs = this.lastFrameAt - this.lastSampleAt;
        if (restedMs > this.restMs) void this.measure(stats, evidence);
        // A frame that is skipped to save time is not remembered, so that the next rate covers its second too.
        else if (restedMs <= MIN_INTERVAL_MS) this.sampler.remember({ stats });
      }
    } catch {
      // The next tick opens it again; meanwhile the kernel stands in, or the gauges show a gap.
    }
    if (this.stream === stream) this.stream = null;
  }

  /** Drops the figures that the kernel shows to be some shared cgroup's. */
  private ownFigures(stats: Counters): Counters {
    const { kernel } = this;
    if (!kernel?.shares) return stats;
    return {
      ...stats,
      ...(kernel.shares("cpuacct.usage") && { cpuMs: null }),
      ...(kernel.shares("memory.stat") && { memoryBytes: null, peakMemoryBytes: null, scratchBytes: null }),
      ...(kernel.shares("blkio.") && { diskReadBytes: null, diskWriteBytes: null }),
      ...(kernel.shares("pids.current") && { pids: null }),
    };
  }
}
