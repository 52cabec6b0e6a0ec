import { formatLimit, LIMITS, type Limits, type Sample, type ServiceMark, type Verdict } from "../contract";
import type { RunStart } from "../monitor/container-news";
import type { LiveSandbox } from "../monitor/live-sandbox";
import type { Readings } from "../monitor/sampler";
import { METRIC_NAMES, metricLimit, type Metric } from "../present/metrics";
import type { Recording } from "../store/recording";
import type { Mark } from "../store/service-store";
import { LATELY_MS, STEADY, type ContainerFacts, type Use } from "./attention";
import { growthOf, Outline } from "./growth";
import type { StepLimits } from "./steps";

/** The kernel charges memory in batches, so a peak at the limit can read a little below it. */
const AT_THE_LIMIT = 0.9;
/** An engine announces a change of health, and not each new output of a check that still fails. */
const READ_CHECK_EVERY_MS = 30_000;

export interface RunListener {
  sample(sample: Sample, limits: StepLimits): void;
  mark(kind: ServiceMark["kind"], summary: string, more?: Partial<Mark>): void;
}

function numberIn(
  verdicts: readonly Verdict[],
  metric: Metric,
  only: (verdict: Verdict) => boolean,
  side: "effective" | "recorded",
): number | null {
  const reading = verdicts.find((verdict) => verdict.limit === metric && only(verdict))?.[side];
  return reading?.kind === "value" && typeof reading.value === "number" ? reading.value : null;
}

const heldIn = (verdicts: readonly Verdict[], metric: Metric): number | null =>
  numberIn(verdicts, metric, ({ status }) => status === "enforced", "effective");

/** One run of a service's container. It keeps what attention is decided on, and reports what history should hold. */
export class FollowedRun {
  readonly sandbox: LiveSandbox;
  readonly recording: Recording;
  private readonly lastMinute: Use[] = [];
  private readonly memory = new Outline();
  private readonly since = Date.now();
  /** Null until the kernel's first count, where that may hold kills from long ago. */
  private countedKills: number | null;
  private checkReadAt = Date.now();
  private judged: { verdicts: Verdict[]; limits: StepLimits } | null = null;

  constructor(
    { sandbox, recording, seenFromStart, resumed }: RunStart,
    private readonly listener: RunListener,
    earlierLimits: Limits | null,
  ) {
    [this.sandbox, this.recording] = [sandbox, recording];
    const isYoung = seenFromStart || Date.now() - Date.parse(sandbox.identity.startedAt) < LATELY_MS;
    this.countedKills = resumed ? recording.execution.usage.oomKills : isYoung ? 0 : null;
    let { limits } = sandbox;
    if (earlierLimits) this.onLimits(earlierLimits, limits, null);
    let health = sandbox.state.health?.status;
    sandbox.on("measured", (readings, sample) => this.onMeasured(readings, sample));
    sandbox.on("limits", (after, by) => this.onLimits(limits, (limits = after), by));
    sandbox.on("state", () => {
      const [before, now] = [health, (health = sandbox.state.health?.status)];
      if (now === "unhealthy" && before !== now) listener.mark(now, "Its health check began to fail");
      if (now === "healthy" && before === "unhealthy") listener.mark(now, "Its health check passes again");
    });
  }

  facts(): NonNullable<ContainerFacts["running"]> {
    const { verdicts, state } = this.sandbox;
    return {
      held: { cpu: heldIn(verdicts, "cpu"), memory: heldIn(verdicts, "memory"), pids: heldIn(verdicts, "pids") },
      frozen: verdicts.some(({ cause }) => cause?.code === "frozen"),
      // The engine calls a paused container unhealthy, since it cannot run the check.
      failingCheck: state.health?.status === "unhealthy" && !state.paused ? state.health.output : null,
      lastMinute: this.lastMinute,
    };
  }

  /** Marks the kills that its execution has gained. Call once more when that is finished. */
  countKills(): void {
    const { usage, outcome, cause, verdicts } = this.recording.execution;
    const ended = outcome === "oom-killed";
    if (usage.oomKills === null && !ended) return;
    const total = Math.max(usage.oomKills ?? 0, Number(ended));
    const count = total - (this.countedKills ?? total - Number(ended));
    this.countedKills = total;
    if (count <= 0) return;

    // A run that was too short to read has only its record to say which limit that was.
    const unread = ({ status }: Verdict): boolean => status === "unverified";
    const limit = heldIn(verdicts, "memory") ?? numberIn(verdicts, "memory", unread, "recorded");
    const atLimit = ended ? cause === null : (usage.peakMemoryBytes ?? 0) >= AT_THE_LIMIT * (limit ?? Infinity);
    const limitBytes = atLimit ? limit : null;
    const kill = { limitBytes, bytesPerSecond: growthOf(this.memory.points), watchedMs: Date.now() - this.since };
    const where = limitBytes === null ? "when memory ran out" : `at ${formatLimit("memory", limitBytes)}`;
    this.listener.mark("oom-kill", `Killed ${where}`, { count, kill });
  }

  private onMeasured(readings: Readings, sample: Sample | null): void {
    this.countKills();
    if (!sample) return;
    const { sandbox, lastMinute } = this;
    const { throttledPercent, memoryBytes, pids, sources } = sample;
    const at = Date.parse(sample.at);
    const cacheBytes = (sources.memory && readings[sources.memory]?.activeFileBytes) ?? 0;
    const use = { at, throttledPercent, pids, memoryBytes: memoryBytes && Math.max(0, memoryBytes - cacheBytes) };
    lastMinute.push(use);
    while (at - (lastMinute[0]?.at ?? at) > STEADY.forMs) lastMinute.shift();
    this.memory.add({ ms: at, value: use.memoryBytes });
    this.listener.sample(sample, this.limits());
    if (sandbox.state.health?.status !== "unhealthy" || at - this.checkReadAt < READ_CHECK_EVERY_MS) return;
    this.checkReadAt = at;
    void sandbox.refresh();
  }

  private limits(): StepLimits {
    const { verdicts } = this.sandbox;
    if (this.judged?.verdicts === verdicts) return this.judged.limits;
    const limits = Object.fromEntries(METRIC_NAMES.map((metric) => [metric, metricLimit(verdicts, metric)]));
    return (this.judged = { verdicts, limits: limits as unknown as StepLimits }).limits;
  }

  private onLimits(before: Limits, after: Limits, by: string | null): void {
    const changes = METRIC_NAMES.filter((name) => before[name] !== after[name]).map(
      (name) => `${LIMITS[name].title} from ${formatLimit(name, before[name])} to ${formatLimit(name, after[name])}`,
    );
    if (changes.length === 0) return;
    this.lastMinute.length = 0;
    this.listener.mark("limits-changed", `${changes.join("; ")}${by ? `, by ${by}` : ""}`);
  }
}
