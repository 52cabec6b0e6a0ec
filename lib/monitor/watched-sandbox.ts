import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Limits, Sample, Sandbox, Verdict } from "../contract";
import type { Counters } from "../kernel/counters";
import { isPlainRuntime } from "../kernel/inside";
import type { KernelSource } from "../kernel/source";
import type { Recording } from "../store/recording";
import { deferred, type Deferred } from "../util/deferred";
import { Serial } from "../util/serial";
import { Signal } from "../util/signal";
import { Behaviour } from "./behaviour";
import { isRunning } from "./container-state";
import { Gauges, type Measured } from "./gauges";
import { OomWatch } from "./oom-watch";
import type { ExitFacts } from "./outcome";
import type { Readings } from "./sampler";
import type { Session } from "./session";
import { statsEvidence } from "./stats-counters";
import { Tally } from "./tally";
import { limitsIn, type Verifier } from "./verifier";

/** A failure must show twice, this far apart: `docker update` changes the record and the kernel one after the other. */
export const CONFIRM_MS = 150;
/** A slow exit can be unreadable for seconds, and must change nothing. */
export const EVIDENCE_LOST_MS = 15_000;
/** A lost limit is flagged within this long. A longer pause of limitproof's own, as in a laptop's sleep, is a gap. */
const STALL_MS = 3000;
/** A signal longer ago than this was handled, and does not explain the end. */
const SIGNAL_EXPLAINS_MS = 60_000;
/** Totals are partial if they leave out more than this share of the run. */
const UNREAD_SHARE = 0.1;

export interface WatchedParts {
  session: Session;
  /** A running execution, with its container's id and name. */
  recording: Recording;
  verifier: Verifier;
  kernel: KernelSource | null;
  baseline: Counters | null;
  /** Ends the program on an admin's word. */
  stop: (by: string) => Promise<void>;
}

/** One running sandbox: it takes samples, takes the verdicts again, and records both. */
export class WatchedSandbox {
  /** Its verdicts changed. */
  readonly changed = new Signal();
  readonly sampled = new Signal<Sample>();
  readonly containerId: string;
  readonly gauges: Gauges;
  /** The container or its engine has a new name. Listeners may change its asks before it is judged again. */
  readonly renamed = new Signal<string>();
  readonly oom: OomWatch;
  /** The engine reported that someone signalled the container, or that it died unasked. */
  readonly endReported: Deferred<void> = deferred();
  /** When limitproof last came back from a pause of its own. */
  resumedAt = -Infinity;
  private lastSignal = { number: 0, at: -Infinity };
  private awakeAt = Date.now();
  private countedAt = -Infinity;
  private readonly tally: Tally;
  private readonly checks = new Serial();
  private behaviour: Behaviour;
  private sample: Sample | null = null;
  private judged: Verdict[] | null = null;
  private readAt = performance.now();
  private checking = false;
  private closing = false;
  private closed = false;

  constructor(readonly parts: WatchedParts) {
    const { session, recording, verifier, kernel, baseline } = parts;
    this.containerId = recording.execution.containerId ?? "";
    this.gauges = new Gauges(session, this.containerId, kernel, (measured) => this.onMeasured(measured));
    this.tally = new Tally(baseline);
    this.tally.resume(recording.execution.usage);
    this.oom = new OomWatch(baseline?.oomKills ?? recording.execution.usage.oomKills);
    this.behaviour = new Behaviour(limitsIn(verifier.verdicts(), "asked"));
    this.commit();
  }

  get id(): string {
    return this.parts.recording.execution.sandboxId ?? "";
  }

  /** Call every second. Time that passed with no call is time in which nothing was watched. */
  noteAwake(): void {
    const [since, now] = [this.awakeAt, Date.now()];
    this.awakeAt = now;
    if (now - since <= STALL_MS || this.closed) return;
    this.resumedAt = now;
    this.parts.recording.addUnwatched(new Date(now), since);
  }

  noteSignal(number: number): void {
    this.lastSignal = { number, at: Date.now() };
    this.endReported.resolve();
  }

  /** The kernel's count is read at once, since it goes with the cgroup if the main process is the one killed. */
  noteOom(): void {
    this.oom.report();
    // On cgroup v1 the report comes just before the kill.
    void this.recount()
      .then(() => sleep(20))
      .then(() => this.recount());
  }

  noteExec(): void {
    this.tally.expectExec();
  }

  /** Reads the counters with no sample, which would be mostly noise so soon after the last. */
  async recount(): Promise<void> {
    const counters = this.parts.kernel?.from === "host" ? await this.parts.kernel.counters() : null;
    if (counters && !this.closed) this.count({ kernel: counters }, null);
  }

  /** What watching has shown of how it ended. `wallMs` is null if that is not known. */
  exitFacts(wallMs: number | null, endedAt: number): Pick<ExitFacts, "engineSignal" | "oom" | "usage"> {
    const partial = endedAt - this.countedAt > UNREAD_SHARE * (wallMs ?? 0);
    return {
      engineSignal: Date.now() - this.lastSignal.at < SIGNAL_EXPLAINS_MS ? this.lastSignal.number : null,
      oom: this.oom.facts(this.parts.recording.execution),
      usage: { ...this.tally.usage, wallMs, partial },
    };
  }

  view(): Sandbox {
    const { id, containerName, request, engine, kind, caller, startedAt, verdicts } = this.parts.recording.execution;
    const { verifier, kernel } = this.parts;
    return {
      id: this.id,
      containerId: this.containerId,
      name: containerName ?? this.id,
      image: request.image,
      engine,
      kind,
      caller,
      startedAt: startedAt ?? "",
      flagged: verdicts.some((verdict) => verdict.flagged),
      activeExecutionIds: [id],
      evidenceFrom: verifier.has("inside") ? "inside" : kernel && verifier.has("kernel") ? kernel.from : "engine",
      sample: this.sample,
      verdicts,
    };
  }

  /** Takes the verdicts again, unless that is already under way. */
  check(): void {
    if (this.checking) return;
    this.checking = true;
    void this.verify().finally(() => (this.checking = false));
  }

  /** Runs `change` with no check in between, and then takes the verdicts again. */
  verify(change?: () => Promise<void> | void): Promise<void> {
    return this.checks.run(async () => {
      await change?.();
      await this.readKernel();
      if (this.newlyFailing()) {
        await sleep(CONFIRM_MS);
        await this.readRecord(null);
        // If the second read raced the exit, the first one stands: it was made while the process lived.
        await this.readKernel();
      }
      this.commit();
    });
  }

  /** Reads the engine's record again. For an observed container, changed limits are a new ask. */
  async readRecord(by: string | null): Promise<void> {
    const { session, verifier, recording } = this.parts;
    const record = await session.engine.inspect(this.containerId).catch(() => null);
    if (!isRunning(record) || this.closed) return;
    verifier.setRecord(record);
    const name = record.Name.replace(/^\//, "");
    if (name !== recording.execution.containerName) {
      recording.update({ containerName: name });
      this.noteRenamed();
    }
    if (recording.execution.kind === "observed") this.noteLimits(limitsIn(verifier.verdicts(), "recorded"), by);
  }

  noteRenamed(): void {
    const { verifier, recording } = this.parts;
    this.renamed.emit(recording.execution.containerName ?? "");
    this.behaviour = new Behaviour(limitsIn(verifier.verdicts(), "asked"));
    this.changed.emit();
  }

  noteLimits(after: Limits, by: string | null): void {
    const { recording, verifier } = this.parts;
    const { request } = recording.execution;
    if (isDeepStrictEqual(request.limits, after)) return;
    recording.addEvent({ type: "limits-changed", data: { before: request.limits, after, by } });
    recording.update({ request: { ...request, limits: after } });
    // What was read or seen under the old limits says nothing of the new ones.
    for (const group of ["behaviour", "stats", "inside"] as const) verifier.set(group, []);
    this.behaviour = new Behaviour(limitsIn(verifier.verdicts(), "asked"));
  }

  /** Stops watching. `last` is the reading taken after the program ended, if there is one. */
  close(last: Counters | null = null): void {
    this.noteAwake();
    this.closing = true;
    if (last && !this.closed) this.gauges.record({ kernel: last });
    this.closed = true;
    this.gauges.close();
    this.parts.kernel?.close();
  }

  private async readKernel(): Promise<void> {
    const { kernel, verifier } = this.parts;
    const found = await kernel?.evidence();
    if (found) {
      this.readAt = performance.now();
      verifier.set("kernel", found);
    } else if (kernel && performance.now() - this.readAt > EVIDENCE_LOST_MS) {
      verifier.set("kernel", []);
      verifier.setUnavailable("evidence-lost");
    }
  }

  private newlyFailing(): boolean {
    const next = this.parts.verifier.verdicts();
    const now = this.parts.recording.execution.verdicts;
    return next !== this.judged && next.some((verdict, index) => verdict.flagged && !now[index]?.flagged);
  }

  private commit(): void {
    const { verifier, recording } = this.parts;
    // What an earlier server verified stays, if this one came too late to read the container.
    if (this.closed || verifier.endedUnread || verifier.verdicts() === this.judged) return;
    const earlier = recording.execution.verdicts;
    const verdicts = (this.judged = verifier.verdicts()).map((verdict) => {
      const before = earlier.find(({ limit }) => limit === verdict.limit);
      const after =
        before && (before.everNotEnforced || (before.flagged && !verdict.flagged))
          ? { ...verdict, everNotEnforced: true }
          : verdict;
      const gist = (each: Verdict): unknown => [
        each.status,
        each.flagged,
        each.effective,
        each.cause?.code === "frozen",
      ];
      const moved = before && !isDeepStrictEqual(gist(before), gist(after));
      if (moved) recording.addEvent({ type: "verdict", data: { limit: after.limit, before, after } });
      return after;
    });
    if (isDeepStrictEqual(verdicts, earlier)) return;
    recording.update({ verdicts });
    this.changed.emit();
  }

  private count({ kernel, stats }: Readings, sample: Sample | null): void {
    const { recording } = this.parts;
    if (kernel) this.oom.add(kernel);
    // With its cpu controller hidden, a container's CPU time is in stats alone, and its kills only in the kernel's files.
    const counters = stats && kernel?.cpuMs == null ? { ...stats, oomKills: kernel?.oomKills ?? null } : kernel;
    if (counters?.cpuMs != null || counters?.memoryBytes != null) this.countedAt = Date.now();
    for (const event of this.tally.add(counters, sample, this.closing)) recording.addEvent(event);
    const wallMs = Math.max(0, Date.now() - Date.parse(recording.execution.startedAt ?? ""));
    recording.amend({ usage: { ...this.tally.usage, wallMs, partial: true } });
  }

  private onMeasured({ sample, readings, frame }: Measured): void {
    const { recording, verifier, session, kernel } = this.parts;
    const { request } = recording.execution;
    const source = readings.kernel?.cpuMs != null ? "kernel" : "stats";
    recording.addSample((this.sample = sample));
    this.count(readings, sample);

    this.behaviour.add(sample, source, readings[source]);
    verifier.set("behaviour", this.behaviour.evidence());
    const statsShowKernel = session.facts.product === "docker" && isPlainRuntime(request.runtime ?? undefined);
    if (frame && statsShowKernel && !kernel) verifier.set("stats", statsEvidence(frame));
    this.sampled.emit(sample);
  }
}
