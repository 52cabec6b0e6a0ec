import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import PQueue from "p-queue";
import {
  LimitproofError,
  type Cause,
  type LimitName,
  type Limits,
  type Sample,
  type Sandbox,
  type Verdict,
} from "../contract";
import type { ContainerEvent, ContainerRecord } from "../engine/container";
import { EVIDENCE_LOST_MS, type KernelSource } from "../kernel/source";
import { REGISTRY } from "../limits/registry";
import { runtimeKind } from "../limits/runtime";
import { Behaviour } from "./behaviour";
import type { EngineConnection } from "./engine-connection";
import { Gauges, type Measured } from "./gauges";
import { readInside } from "./read-inside";
import type { Readings } from "./sampler";
import { serviceOf } from "./service-name";
import { isNewlyFlagged, withHistory } from "./verdict-changes";
import { limitsIn, type Asks, type Verifier } from "./verifier";

/** A failure must show twice, this far apart: an engine changes its record and the kernel one after the other. */
export const CONFIRM_MS = 150;
/** A lost limit is flagged within this long. A longer pause of limitproof's own, as in a laptop's sleep, is a gap. */
const STALL_MS = 3000;
/** Nothing reads a container from inside again by itself, so what was read must not stand as a pass for ever. */
const INSIDE_STANDS_MS = 10 * 60_000;

export type SandboxIdentity = Omit<
  Sandbox,
  "flagged" | "activeExecutionIds" | "evidenceFrom" | "sample" | "verdicts" | "service" | "paused" | "health"
>;

export interface LiveSandboxOptions {
  identity: SandboxIdentity;
  /** Given for an observed container. Without a record of it, the labels are those of its start. */
  observed?: { labels: Record<string, string>; record: ContainerRecord | null };
  runtime: string | null;
  limits: Limits;
  /** What was last known of it, which the first verdicts are compared with. */
  verdicts: Verdict[];
  verifier: Verifier;
  kernel: KernelSource | null;
  /** Ends its program on an admin's word. */
  stop: (by: string) => Promise<void>;
}

interface SandboxEvents {
  verdicts: [Verdict[]];
  limits: [limits: Limits, by: string | null];
  /** Listeners may change its asks before it is judged again. */
  renamed: [name: string];
  /** It was paused or resumed, or its health has another status. */
  state: [];
  /** The sample is null for a reading that came too soon after the last to give a rate. */
  measured: [Readings, Sample | null];
  /** limitproof itself was paused, and watched nothing between these times. */
  paused: [since: number, until: number];
  reported: [ContainerEvent];
  notice: [Cause];
}

/** One running container. It takes samples and verdicts, emits what it sees, and stores nothing. */
export class LiveSandbox extends EventEmitter<SandboxEvents> {
  readonly identity: SandboxIdentity;
  readonly gauges: Gauges;
  readonly stop: LiveSandboxOptions["stop"];
  /** The executions that are happening in it. */
  readonly executionIds = new Set<string>();
  /** As its record last said. */
  state: Pick<ContainerRecord, "paused" | "health">;
  private readonly labels: Record<string, string> | null;
  private readonly verifier: Verifier;
  private readonly kernel: KernelSource | null;
  private readonly onHostKernel: boolean;
  private readonly checks = new PQueue({ concurrency: 1 });
  private current: Pick<Sandbox, "sample" | "verdicts"> & { limits: Limits };
  private behaviour: Behaviour;
  private judged: Verdict[] | null = null;
  private insideLapse: NodeJS.Timeout | undefined;
  private awakeAt = Date.now();
  private readAt = performance.now();
  private closed = false;

  constructor(
    readonly connection: EngineConnection,
    options: LiveSandboxOptions,
  ) {
    super();
    const { identity, runtime, limits, verdicts, verifier, kernel, stop } = options;
    [this.identity, this.verifier, this.kernel, this.stop] = [{ ...identity }, verifier, kernel, stop];
    const { labels = null, record } = options.observed ?? {};
    this.labels = record?.maker ? null : labels;
    this.state = { paused: record?.paused ?? false, health: record?.health ?? null };
    this.onHostKernel = runtimeKind(runtime) === "plain";
    this.current = { sample: null, verdicts, limits };
    this.gauges = new Gauges(connection.engine, identity.containerId, kernel, (measured) => this.onMeasured(measured));
    this.behaviour = new Behaviour(limitsIn(verifier.verdicts(), "asked"));
    this.publishVerdicts();
  }

  get limits(): Limits {
    return this.current.limits;
  }

  get verdicts(): Verdict[] {
    return this.current.verdicts;
  }

  /** A sandbox of any limitproof's is no service: its endings are its caller's business. */
  get service(): Sandbox["service"] {
    return this.labels && serviceOf(this.identity.name, this.labels);
  }

  view(): Sandbox {
    const { verifier, kernel } = this;
    const { sample, verdicts } = this.current;
    return {
      ...this.identity,
      service: this.service,
      paused: this.state.paused,
      health: this.state.health?.status ?? null,
      flagged: verdicts.some((verdict) => verdict.flagged),
      activeExecutionIds: [...this.executionIds],
      evidenceFrom: verifier.has("inside") ? "inside" : kernel && verifier.has("kernel") ? kernel.from : "engine",
      sample,
      verdicts,
    };
  }

  /** A line for a shell that would give it these limits. */
  updateCommand(limits: Partial<Limits>): string | null {
    return this.verifier.commands()?.update(limits) ?? null;
  }

  /** Call every second. Time that passed with no call is time in which nothing was watched. */
  noteAwake(): void {
    const [since, now] = [this.awakeAt, Date.now()];
    this.awakeAt = now;
    if (now - since > STALL_MS && !this.closed) this.emit("paused", since, now);
  }

  noteEvent(event: ContainerEvent): void {
    this.emit("reported", event);
    if (event.type !== "oom") return;
    // The kernel's count goes with the cgroup, so it is read at once, and again as cgroup v1 reports before it kills.
    void this.recount()
      .then(() => sleep(20))
      .then(() => this.recount());
  }

  /** Reads the counters with no sample, which would be mostly noise so soon after the last. */
  async recount(): Promise<void> {
    const counters = this.kernel?.from === "host" ? await this.kernel.counters() : null;
    if (counters && !this.closed) this.emit("measured", { kernel: counters }, null);
  }

  /** Takes the verdicts again, unless that is already under way. */
  check(): void {
    if (this.checks.pending === 0) void this.verify();
  }

  /** Runs `change` with no check in between, and then takes the verdicts again. */
  verify(change?: () => Promise<void> | void): Promise<void> {
    return this.checks.add(async () => {
      await change?.();
      await this.readKernel();
      const fresh = this.verifier.verdicts();
      if (fresh !== this.judged && isNewlyFlagged(this.verdicts, fresh)) {
        await sleep(CONFIRM_MS);
        await this.readRecord(null);
        // If the second read raced the exit, the first one stands: it was made while the process lived.
        await this.readKernel();
      }
      this.publishVerdicts();
    });
  }

  /** The same, and says whether the kernel answered. Otherwise its last reading stands for some seconds. */
  async verifyAfresh(): Promise<boolean> {
    const askedAt = performance.now();
    await this.verify();
    return this.readAt > askedAt;
  }

  /** Reads the engine's record again, and takes the verdicts again. */
  refresh(): Promise<void> {
    return this.verify(() => this.readRecord(null));
  }

  setAsks(asks: Asks): void {
    this.verifier.setAsks(asks);
    this.behaviour = new Behaviour(limitsIn(this.verifier.verdicts(), "asked"));
  }

  /** Changes its limits on an admin's word. The new values are then verified like any others. */
  throttle(changes: Partial<Limits>, by: string): Promise<void> {
    const { containerId, kind, host } = this.identity;
    return this.verify(async () => {
      const limits = { ...this.limits, ...changes };
      const refusal = await this.connection.engine.resize(containerId, limits, Object.keys(changes) as LimitName[]);
      await this.readRecord(by);
      if (refusal) {
        const needed = refusal.limits.map((name) => REGISTRY[name].controller);
        const fault = this.connection.host(host).controllers.find(({ name, cause }) => cause && needed.includes(name));
        const message = fault?.cause?.message ?? `The engine would not change the limits: ${refusal.message}`;
        throw new LimitproofError("engine-error", message);
      }
      if (kind === "observed") return;
      this.verifier.setAsks({ by: "request", limits });
      this.setLimits(limits, by);
    });
  }

  /** Runs `sh` once in an observed container to read its kernel files. Only an admin's request leads here. */
  async verifyInside(by: string): Promise<void> {
    const { connection, verifier, identity } = this;
    if (identity.kind === "managed") return this.verify();
    const trustCgroups = !this.kernel && connection.engine.hasCgroups && this.onHostKernel;
    const { cgroupVersion } = connection.host(identity.host);
    const found = await readInside(connection.engine, identity.containerId, cgroupVersion, trustCgroups);
    this.emit("notice", { code: "verified-inside", message: `${by} verified it from inside.` });
    // What the host shows wins, since a container's own sh can say anything.
    verifier.set(
      "inside",
      found.filter(({ key }) => !verifier.hasFromKernel(key)),
    );
    clearTimeout(this.insideLapse);
    this.insideLapse = setTimeout(() => verifier.set("inside", []), INSIDE_STANDS_MS).unref();
    await this.verify();
  }

  close(): void {
    this.noteAwake();
    this.closed = true;
    clearTimeout(this.insideLapse);
    this.gauges.close();
    this.kernel?.close();
  }

  /** For an observed container, changed limits in the record are a new ask. */
  private async readRecord(by: string | null): Promise<void> {
    const { identity, verifier } = this;
    const record = await this.connection.engine.describe(identity.containerId).catch(() => null);
    if (!record?.running || this.closed) return;
    verifier.set("record", record.evidence);
    const before = this.state;
    this.state = { paused: record.paused, health: record.health };
    if (before.paused !== record.paused || before.health?.status !== record.health?.status) this.emit("state");
    if (record.name !== identity.name) this.emit("renamed", (identity.name = record.name));
    if (identity.kind === "observed") this.setLimits(limitsIn(verifier.verdicts(), "recorded"), by);
  }

  private setLimits(limits: Limits, by: string | null): void {
    if (isDeepStrictEqual(this.limits, limits)) return;
    this.current.limits = limits;
    this.emit("limits", limits, by);
    // What was read or seen under the old limits says nothing of the new ones.
    for (const group of ["behaviour", "stats", "inside"] as const) this.verifier.set(group, []);
    this.behaviour = new Behaviour(limitsIn(this.verifier.verdicts(), "asked"));
  }

  private async readKernel(): Promise<void> {
    const { kernel, verifier } = this;
    const found = await kernel?.evidence();
    if (found) {
      this.readAt = performance.now();
      verifier.set("kernel", found);
    } else if (kernel && performance.now() - this.readAt > EVIDENCE_LOST_MS) {
      verifier.set("kernel", []);
      verifier.setUnavailable("evidence-lost");
    }
  }

  private publishVerdicts(): void {
    const { verifier } = this;
    // What an earlier server verified stays, if this one came too late to read the container.
    if (this.closed || verifier.endedUnread || verifier.verdicts() === this.judged) return;
    const verdicts = withHistory(this.verdicts, (this.judged = verifier.verdicts()));
    if (!isDeepStrictEqual(verdicts, this.verdicts)) this.emit("verdicts", (this.current.verdicts = verdicts));
  }

  private onMeasured({ sample, readings, evidence }: Measured): void {
    const source = readings.kernel?.cpuMs != null ? "kernel" : "stats";
    this.current.sample = sample;
    this.behaviour.add(sample, source, readings[source]);
    this.verifier.set("behaviour", this.behaviour.evidence());
    if (evidence && this.onHostKernel && !this.kernel) this.verifier.set("stats", evidence);
    this.emit("measured", readings, sample);
  }
}
