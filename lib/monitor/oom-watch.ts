import type { ExecutionSummary } from "../contract";
import type { Counters } from "../kernel/counters";
import type { OomFacts } from "./outcome";

/** A kill longer ago than this was of some other process, and does not explain the end. */
const LATELY_MS = 10_000;
/** The engine's report can come this long before the kernel's count, or after it. */
const REPORT_SKEW_MS = { early: 500, late: 2000 };
/** How long the engine may take to report an OOM, after it has reported the end of the container. */
export const OOM_REPORT_MS = 500;

/** Weighs the engine's OOM reports against the kernel's count, which is gone with the cgroup when a container ends. */
export class OomWatch {
  private kills: number;
  private readAt = -Infinity;
  private killedAt = -Infinity;
  private reportedAt: number | null = null;
  private hasPeak = false;
  private shared: { limitBytes: number; hits: number; metAt: number } | null = null;

  constructor(knownKills: number | null) {
    this.kills = knownKills ?? 0;
  }

  get everReported(): boolean {
    return this.reportedAt !== null;
  }

  report(now = Date.now()): void {
    this.reportedAt = now;
  }

  add({ oomKills, peakMemoryBytes, sharedMemory }: Counters, now = Date.now()): void {
    if (sharedMemory) {
      const before = this.shared;
      this.shared = {
        ...sharedMemory,
        metAt: before && sharedMemory.hits > before.hits ? now : (before?.metAt ?? -Infinity),
      };
    }
    if (oomKills === null) return;
    if (oomKills > this.kills) this.killedAt = now;
    [this.kills, this.readAt, this.hasPeak] = [oomKills, now, peakMemoryBytes !== null];
  }

  facts(
    { verdicts, engineFacts: engine }: Pick<ExecutionSummary, "verdicts" | "engineFacts">,
    now = Date.now(),
  ): OomFacts {
    const { reportedAt, killedAt, readAt, shared } = this;
    const counted = now - killedAt < LATELY_MS;
    const answered =
      reportedAt === null || readAt > reportedAt + REPORT_SKEW_MS.early || killedAt > reportedAt - REPORT_SKEW_MS.late;

    const memory = verdicts.find(({ limit }) => limit === "memory");
    const [held = null, recorded = null] = [memory?.effective, memory?.recorded].map((reading) =>
      reading?.kind === "value" && typeof reading.value === "number" ? reading.value : null,
    );
    // Where the kernel could not be read, the record is all that is known of the limit.
    const limit = memory?.effective.kind === "unknown" ? recorded : held;
    const inherited = limit !== null && limit === shared?.limitBytes && limit !== recorded;
    return {
      counted,
      reported: !answered && now - reportedAt < LATELY_MS,
      reportIsKill: engine?.cgroupVersion === 2,
      ownLimitBytes: limit !== null && !inherited && limit < (engine?.memoryBytes ?? Infinity) ? limit : null,
      sharedLimitBytes: shared && (inherited || now - shared.metAt < LATELY_MS) ? shared.limitBytes : null,
      peakRead: counted && this.hasPeak,
    };
  }
}
