import { isDeepStrictEqual } from "node:util";
import type { Cause, Limits, Sample, Verdict } from "../contract";
import type { ContainerEvent } from "../engine/container";
import type { Counters } from "../kernel/counters";
import type { Recording } from "../store/recording";
import { deferred } from "../util/deferred";
import type { LiveSandbox } from "./live-sandbox";
import { OomWatch } from "./oom-watch";
import { SIGKILL, type ExitFacts } from "./outcome";
import type { Readings } from "./sampler";
import { UsageTracker } from "./usage-tracker";
import { verdictChanges } from "./verdict-changes";

/** SIGINT, SIGQUIT, SIGKILL and SIGTERM. Others, such as SIGHUP, usually ask a service to reload. */
const ENDING_SIGNALS = [2, 3, SIGKILL, 15];
/** A signal longer ago than this was handled, and does not explain the end. */
const SIGNAL_EXPLAINS_MS = 60_000;
/** Totals are partial if they leave out more than this share of the run. */
const UNREAD_SHARE = 0.1;

/** Records what a sandbox sees while one execution happens in it, and gathers the facts of how that ended. */
export class ExecutionWatch implements Disposable {
  readonly oom: OomWatch;
  /** When limitproof last came back from a pause of its own. */
  resumedAt = -Infinity;
  private readonly end = deferred();
  /** Resolves when the engine reports that someone signalled the container, or that it died unasked. */
  readonly endReported = this.end.promise;
  private readonly usage: UsageTracker;
  private lastSignal = { number: 0, at: -Infinity };
  private countedAt = -Infinity;
  private ending = false;

  private readonly listeners = {
    verdicts: (verdicts: Verdict[]) => this.onVerdicts(verdicts),
    limits: (limits: Limits, by: string | null) => this.onLimits(limits, by),
    renamed: (containerName: string) => this.recording.noteSandbox({ containerName }),
    measured: (readings: Readings, sample: Sample | null) => this.onMeasured(readings, sample),
    paused: (since: number, until: number) => this.recording.addUnwatched(new Date((this.resumedAt = until)), since),
    reported: (event: ContainerEvent) => this.onReported(event),
    notice: (data: Cause) => this.recording.addEvent({ type: "notice", data }),
  };

  /** `baseline` is what the sandbox had used before this execution; null counts from the container's start. */
  constructor(
    private readonly sandbox: Pick<LiveSandbox, "executionIds" | "verdicts" | "limits"> & NodeJS.EventEmitter,
    private readonly recording: Recording,
    baseline: Counters | null,
  ) {
    const { id, usage, repl } = recording.execution;
    this.usage = new UsageTracker(baseline, (repl && repl.step > 1 && baseline?.peakMemoryBytes) || undefined);
    this.usage.resume(usage);
    this.oom = new OomWatch(baseline?.oomKills ?? usage.oomKills);
    sandbox.executionIds.add(id);
    for (const [name, listener] of Object.entries(this.listeners)) sandbox.on(name, listener);
    this.onVerdicts(sandbox.verdicts);
    this.onLimits(sandbox.limits, null);
  }

  /** The program has ended, so the next reading is the last, and lets out any event that was being held back. */
  expectLastReading(): void {
    this.ending = true;
  }

  /** What watching has shown of how it ended. `wallMs` is null if that is not known. */
  exitFacts(wallMs: number | null, endedAt: number): Pick<ExitFacts, "engineSignal" | "oom" | "usage"> {
    const partial = endedAt - this.countedAt > UNREAD_SHARE * (wallMs ?? 0);
    return {
      engineSignal: Date.now() - this.lastSignal.at < SIGNAL_EXPLAINS_MS ? this.lastSignal.number : null,
      oom: this.oom.facts(this.recording.execution),
      usage: { ...this.usage.usage, wallMs, partial },
    };
  }

  [Symbol.dispose](): void {
    for (const [name, listener] of Object.entries(this.listeners)) this.sandbox.off(name, listener);
    this.sandbox.executionIds.delete(this.recording.execution.id);
  }

  private onVerdicts(verdicts: Verdict[]): void {
    const earlier = this.recording.execution.verdicts;
    if (verdicts === earlier) return;
    for (const data of verdictChanges(earlier, verdicts)) this.recording.addEvent({ type: "verdict", data });
    this.recording.noteSandbox({ verdicts });
  }

  private onLimits(after: Limits, by: string | null): void {
    const before = this.recording.execution.request.limits;
    if (isDeepStrictEqual(before, after)) return;
    this.recording.addEvent({ type: "limits-changed", data: { before, after, by } });
    this.recording.resolveRequest({ limits: after });
  }

  private onReported(event: ContainerEvent): void {
    const signalled = event.type === "signalled" && ENDING_SIGNALS.includes(event.signal);
    if (signalled) this.lastSignal = { number: event.signal, at: Date.now() };
    if (signalled || event.type === "ended") this.end.resolve();
    if (event.type === "oom") this.oom.report();
    if (event.type === "exec") this.usage.expectExec();
  }

  private onMeasured({ kernel, stats }: Readings, sample: Sample | null): void {
    const { recording } = this;
    if (sample) recording.addSample(sample);
    if (kernel) this.oom.add(kernel);
    // With its cpu controller hidden, a container's CPU time is in stats alone, and its kills only in the kernel's files.
    const counters = stats && kernel?.cpuMs == null ? { ...stats, oomKills: kernel?.oomKills ?? null } : kernel;
    if (counters?.cpuMs != null || counters?.memoryBytes != null) this.countedAt = Date.now();
    for (const event of this.usage.add(counters, sample, this.ending)) recording.addEvent(event);
    const wallMs = Math.max(0, Date.now() - Date.parse(recording.execution.startedAt ?? ""));
    recording.amend({ usage: { ...this.usage.usage, wallMs, partial: true } });
  }
}
