import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Limits, Sample, Sandbox, Usage, Verdict } from "../contract";
import type { Counters } from "../kernel/counters";
import { isPlainRuntime } from "../kernel/inside";
import type { KernelSource } from "../kernel/source";
import type { Recording } from "../store/recording";
import { deferred, type Deferred } from "../util/deferred";
import { Serial } from "../util/serial";
import { Signal } from "../util/signal";
import { Behaviour } from "./behaviour";
import { Gauges, type Measured } from "./gauges";
import type { Session } from "./session";
import { statsEvidence } from "./stats-counters";
import { Tally } from "./tally";
import { limitsIn, type Verifier } from "./verifier";

/** A failure must show twice, this far apart: `docker update` changes the record and the kernel one after the other. */
export const CONFIRM_MS = 150;
/** A slow exit can be unreadable for seconds, and must change nothing. */
export const EVIDENCE_LOST_MS = 15_000;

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
  /** The engine reported an OOM kill. That outlives the counters, which go with the cgroup. */
  sawOom = false;
  /** Which the engine reported first: that someone signalled the container, or that it died unasked. */
  readonly end: Deferred<"kill" | "die"> = deferred();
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
    this.behaviour = new Behaviour(limitsIn(verifier.verdicts(), "asked"));
    this.commit();
  }

  get id(): string {
    return this.parts.recording.execution.sandboxId ?? "";
  }

  get usage(): Usage {
    return this.tally.usage;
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
    if (!record?.State.Running || this.closed) return;
    verifier.setRecord(record);
    const name = record.Name.replace(/^\//, "");
    if (name !== recording.execution.containerName) {
      recording.update({ containerName: name });
      this.changed.emit();
    }
    if (recording.execution.kind === "observed") this.noteLimits(limitsIn(verifier.verdicts(), "recorded"), by);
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
    if (this.closed || verifier.verdicts() === this.judged) return;
    const earlier = recording.execution.verdicts;
    const verdicts = (this.judged = verifier.verdicts()).map((verdict) => {
      const before = earlier.find(({ limit }) => limit === verdict.limit);
      const after = before?.everNotEnforced ? { ...verdict, everNotEnforced: true } : verdict;
      const moved = before && (before.status !== after.status || !isDeepStrictEqual(before.effective, after.effective));
      if (moved) recording.addEvent({ type: "verdict", data: { limit: after.limit, before, after } });
      return after;
    });
    if (isDeepStrictEqual(verdicts, earlier)) return;
    recording.update({ verdicts });
    this.changed.emit();
  }

  private onMeasured({ sample, readings, frame }: Measured): void {
    const { recording, verifier, session, kernel } = this.parts;
    const { request, startedAt } = recording.execution;
    const source = readings.kernel?.cpuMs != null ? "kernel" : "stats";
    recording.addSample((this.sample = sample));
    for (const event of this.tally.add(readings[source] ?? readings.kernel, sample, this.closing))
      recording.addEvent(event);
    recording.amend({ usage: { ...this.tally.usage, wallMs: Math.max(0, Date.now() - Date.parse(startedAt ?? "")) } });

    this.behaviour.add(sample, source, readings[source]);
    verifier.set("behaviour", this.behaviour.evidence());
    const statsShowKernel = session.facts.product === "docker" && isPlainRuntime(request.runtime ?? undefined);
    if (frame && statsShowKernel && !kernel) verifier.set("stats", statsEvidence(frame));
    this.sampled.emit(sample);
  }
}
