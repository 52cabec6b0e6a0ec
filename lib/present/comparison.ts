import {
  DEFAULT_LIMITS,
  DEMO_NAMES,
  DEMOS,
  everFailed,
  formatBytes,
  formatLimit,
  formatReading,
  LIMIT_NAMES,
  LIMITS,
  LOAD_LABELS,
  plural,
  type DemoName,
  type ExecutionSummary,
  type Focus,
  type LimitName,
  type Sample,
  type Verdict,
} from "../contract";
import { METRIC_NAMES } from "./metrics";
import { formatLimitList } from "./verdict-words";

interface Measured {
  execution: ExecutionSummary;
  samples: readonly Sample[];
}

const GAUGED = METRIC_NAMES;
/** With less than this to spare, half a core looks much like no limit. */
const BUSY_BELOW_PERCENT = 75;
const MEASURABLE_MS = 1000;

const CAPTIONS: Record<Focus, string> = {
  cpu: "of a core, on average",
  memory: "of memory at the peak",
  pids: "processes at the peak",
  limits: "limits enforced",
};

/** The words under a large number. */
export function captionOf(focus: Focus, figure: string | null): string {
  return figure === "1" ? CAPTIONS[focus].replace(/^(limit|process)e?s/, "$1") : CAPTIONS[focus];
}

export function demoOf({ request }: ExecutionSummary): DemoName | null {
  return DEMO_NAMES.find((name) => name === request.labels[LOAD_LABELS.demo]) ?? null;
}

export function verdictOn({ verdicts }: ExecutionSummary, name: LimitName): Verdict | undefined {
  return verdicts.find(({ limit }) => limit === name);
}

/** The limits that one execution had and the other had not, or had at another value. */
export function differingLimits(a: ExecutionSummary, b: ExecutionSummary): LimitName[] {
  const gist = (verdict?: Verdict): string => JSON.stringify([verdict?.status, verdict?.asked]);
  return LIMIT_NAMES.filter((name) => gist(verdictOn(a, name)) !== gist(verdictOn(b, name)));
}

export function focusOf(a: ExecutionSummary, b: ExecutionSummary | null): Focus {
  const demo = demoOf(a);
  if (demo && (!b || demoOf(b) === demo)) return DEMOS[demo].focus;
  const differing = b && a.verdicts.length > 0 && b.verdicts.length > 0 ? differingLimits(a, b) : [];
  if (differing.some((name) => LIMITS[name].kind === "isolation")) return "limits";
  return GAUGED.find((name) => differing.includes(name)) ?? (differing.length > 0 ? "limits" : "cpu");
}

/** Each sample counts for the time since the one before, since they come faster at first. */
export function meanCpuPercent(samples: readonly Sample[]): number | null {
  let [area, spanMs] = [0, 0];
  samples.forEach(({ at, cpuPercent }, index) => {
    const before = samples[index - 1];
    if (!before || cpuPercent === null) return;
    const ms = Date.parse(at) - Date.parse(before.at);
    area += cpuPercent * ms;
    spanMs += ms;
  });
  return spanMs > 0 ? area / spanMs : null;
}

/** A CPU limit is a share of each 100 ms, so a run of a few such periods can use many times its limit. */
export function tooShortToMeasure(focus: Focus, { usage: { wallMs } }: ExecutionSummary): boolean {
  return focus === "cpu" && wallMs !== null && wallMs < MEASURABLE_MS;
}

function cpuPercentOf({ execution, samples }: Measured): number | null {
  if (tooShortToMeasure("cpu", execution)) return null;
  const { cpuMs, wallMs, partial } = execution.usage;
  const whole = execution.state === "finished" && !partial && cpuMs !== null && wallMs;
  return whole ? (100 * cpuMs) / wallMs : meanCpuPercent(samples);
}

/** One side's large number, so far. Null when nothing has measured it. */
export function figureOf(focus: Focus, side: Measured): string | null {
  const { usage, verdicts } = side.execution;
  const peak = (kernel: number | null, read: (sample: Sample) => number | null): number | null => {
    const seen = [kernel, ...side.samples.map(read)].filter((value) => value !== null);
    return seen.length > 0 ? seen.reduce((a, b) => Math.max(a, b)) : null;
  };
  if (focus === "limits") {
    return verdicts.length > 0 ? String(verdicts.filter(({ status }) => status === "enforced").length) : null;
  }
  if (focus === "pids") return peak(usage.peakPids, (sample) => sample.pids)?.toLocaleString("en-US") ?? null;
  if (focus === "memory") {
    const bytes = peak(usage.peakMemoryBytes, (sample) => sample.memoryBytes);
    return bytes === null ? null : formatBytes(bytes);
  }
  const percent = cpuPercentOf(side);
  return percent === null ? null : `${Math.round(percent)}%`;
}

/** "No CPU limit", "Limited to 0.5 cores", "0.5 cores asked, not enforced". */
export function settingOf(focus: Focus, execution: ExecutionSummary): string {
  const { request, containerName, kind } = execution;
  if (focus === "limits") {
    if (kind === "observed") return containerName ?? request.image;
    const set = LIMIT_NAMES.filter((name) => request.limits[name] !== null);
    return set.every((name) => DEFAULT_LIMITS.includes(name))
      ? "The engine's defaults"
      : `${plural(set.length, "limit")} asked for`;
  }
  const verdict = verdictOn(execution, focus);
  const asked = verdict?.asked.kind === "value" ? verdict.asked.value : request.limits[focus];
  if (asked === null) return `No ${formatLimitList([focus])}`;
  const amount = formatLimit<LimitName>(focus, asked);
  if (verdict && everFailed(verdict)) return `${amount} asked, not enforced`;
  return verdict?.status === "enforced" ? `Limited to ${formatReading(focus, verdict.effective)}` : `${amount} asked`;
}

/** The verdicts that failed, of those that a comparison is about. */
export function failuresOf(focus: Focus, { verdicts }: ExecutionSummary): Verdict[] {
  const about = verdicts.filter(({ limit }) => focus === "limits" || limit === focus);
  return about.filter(everFailed);
}

/** Whether the limits that a comparison is about were shown to be enforced. No failure is not enough. */
export function heldIn(focus: Focus, execution: ExecutionSummary): boolean {
  if (failuresOf(focus, execution).length > 0) return false;
  return focus === "limits" ? execution.assurance === "held" : verdictOn(execution, focus)?.status === "enforced";
}

/** Why the loops' two numbers may be closer than they should be, or null. */
export function busyRemark(control: Measured): string | null {
  const { execution } = control;
  const unlimited = demoOf(execution) === "loops" && execution.request.limits.cpu === null;
  const percent = unlimited && execution.outcome === "exited" ? cpuPercentOf(control) : null;
  if (percent === null || percent >= BUSY_BELOW_PERCENT) return null;
  return `Even with no limit the loops got only ${Math.round(percent)}% of a core. Try again when the machine is quieter.`;
}
