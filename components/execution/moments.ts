import { METRICS, type Metric } from "@/components/charts/metrics";
import { peakOf, toPoints, type Point } from "@/components/charts/points";
import type { Tone } from "@/components/controls/tone";
import type { Recording } from "@/components/data/use-recording";
import { STATUSES } from "@/components/verdicts/status-badge";
import {
  formatLimit,
  formatLimitList,
  formatReading,
  LIMIT_NAMES,
  LIMITS,
  mapLimits,
  plural,
  type ExecutionEvent,
  type LimitName,
  type Limits,
  type Verdict,
} from "@/lib/contract";

/** Something that happened in a run, other than output. */
export interface Moment {
  seq: number;
  ms: number;
  text: string;
  tone: Tone;
  /** The limits whose charts mark it. */
  limits: readonly LimitName[];
}

const PEAK_WINDOW_MS = 2500;

const by = (who: string | null): string => (who ? ` by ${who}` : "");
const formatLimits = (limits: Limits): Record<LimitName, string> =>
  mapLimits((name) => formatLimit(name, limits[name]));

function describe({ type, data }: ExecutionEvent): Pick<Moment, "text" | "tone" | "limits"> | null {
  switch (type) {
    case "verdict": {
      const { limit, before, after } = data;
      const [was, now] = [before, after].map(({ effective }) => formatReading(limit, effective));
      const change = was === now ? "" : ` The kernel's value went from ${was} to ${now}.`;
      const why = ["frozen", "other-process"].includes(after.cause?.code ?? "") ? ` ${after.cause?.message}` : change;
      const text = `${LIMITS[limit].title}: ${STATUSES[after.status].label.toLowerCase()}.${why}`;
      return { text, tone: after.flagged ? "bad" : STATUSES[after.status].tone, limits: [limit] };
    }
    case "oom-kill":
      return {
        text: `The kernel killed ${plural(data.count, "process", "processes")} for memory`,
        tone: "info",
        limits: ["memory"],
      };
    case "forks-refused":
      return { text: `The kernel refused ${plural(data.count, "fork")}`, tone: "info", limits: ["pids"] };
    case "throttling":
      return {
        text: `CPU throttling ${data.active ? "began" : "ended"}`,
        tone: data.active ? "info" : "neutral",
        limits: [],
      };
    case "limits-changed": {
      const [was, now] = [formatLimits(data.before), formatLimits(data.after)];
      const limits = LIMIT_NAMES.filter((name) => was[name] !== now[name]);
      const changes = limits.map((name) => `${LIMITS[name].title} from ${was[name]} to ${now[name]}`);
      return { text: `Limits changed${by(data.by)}: ${changes.join(", ")}`, tone: "neutral", limits };
    }
    case "waived":
      return { text: `${data.by} waived the ${formatLimitList(data.limits)}`, tone: "warn", limits: [] };
    case "stop": {
      const reason = data.reason === "killed" ? "" : ` (${data.reason.replaceAll("-", " ")})`;
      return { text: `Stopped${by(data.by)}${reason}`, tone: "neutral", limits: [] };
    }
    case "notice":
      return { text: data.message, tone: "neutral", limits: [] };
    default:
      return null;
  }
}

export function momentsOf(events: readonly ExecutionEvent[]): Moment[] {
  return events
    .flatMap((event) => {
      const moment = describe(event);
      return moment ? [{ seq: event.seq, ms: event.offsetMs, ...moment }] : [];
    })
    .sort((a, b) => a.ms - b.ms);
}

export function marksOf(moments: readonly Moment[], metric: Metric): number[] {
  return moments.filter(({ limits }) => limits.includes(metric)).map(({ ms }) => ms);
}

/** A kill is seen once the memory is free again. The moment to show is the peak before it, with what was printed. */
function beforeKill({ execution, samples, events }: Recording, killMs: number): number {
  const recent = ({ ms }: Point): boolean => ms <= killMs && ms >= killMs - PEAK_WINDOW_MS;
  const points = toPoints(execution, samples, METRICS.memory.read).filter(recent);
  const peak = peakOf(points);
  const printed = events.findLast(({ type, offsetMs }) => type === "output" && offsetMs <= killMs);
  return Math.max(points.findLast(({ value }) => value === peak)?.ms ?? killMs, printed?.offsetMs ?? 0);
}

/** The offset at which a limit first failed, or else first stopped something. Null if the end says it all. */
export function decisiveMs(recording: Recording): number | null {
  const { events } = recording;
  const failure = events.find(({ type, data }) => type === "verdict" && data.after.flagged && !data.before.flagged);
  if (failure) return failure.offsetMs;
  const kill = events.find(({ type }) => type === "oom-kill");
  if (kill) return beforeKill(recording, kill.offsetMs);
  return events.find(({ type }) => type === "forks-refused")?.offsetMs ?? null;
}

/** The verdicts as they stood before the `later` events: each is what its next change started from. */
export function verdictsBefore(final: readonly Verdict[], later: readonly ExecutionEvent[]): readonly Verdict[] {
  const changes = later.filter((event) => event.type === "verdict");
  return final.map((verdict) => changes.find(({ data }) => data.limit === verdict.limit)?.data.before ?? verdict);
}
