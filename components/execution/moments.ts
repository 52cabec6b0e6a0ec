import { METRICS, type Metric } from "@/lib/present/metrics";
import { peakOf, toPoints, type Point, type Span } from "@/lib/present/points";
import type { Tone } from "@/components/controls/tone";
import type { ReplayData } from "@/components/data/use-replay";
import { STATUSES } from "@/components/verdicts/status-badge";
import type { ExecutionEvent, Verdict } from "@/lib/contract";
import { describeEvent, type EventText } from "@/lib/present/events";

/** Something that happened in a run, other than output. */
export interface Moment extends EventText {
  seq: number;
  ms: number;
  tone: Tone;
}

const PEAK_WINDOW_MS = 2500;
const MARKER_SLOTS = 100;

function toneOf({ type, data }: ExecutionEvent): Tone {
  if (type === "verdict") return data.after.flagged ? "bad" : STATUSES[data.after.status].tone;
  if (type === "egress") return data.allowed ? "neutral" : "info";
  if (type === "waived") return "warn";
  return type === "oom-kill" || type === "forks-refused" || (type === "throttling" && data.active) ? "info" : "neutral";
}

export function momentsOf(events: readonly ExecutionEvent[]): Moment[] {
  return events
    .flatMap((event) => {
      const moment = describeEvent(event);
      return moment ? [{ seq: event.seq, ms: event.offsetMs, tone: toneOf(event), ...moment }] : [];
    })
    .sort((a, b) => a.ms - b.ms);
}

/** How far into a span an offset is, from 0 at its start to 1 at its end. */
export function shareOf({ startMs, endMs }: Span, ms: number): number {
  return Math.max(0, (ms - startMs) / (endMs - startMs));
}

/** The moments that the scrubber has room for. Of those that would overlap, a failure wins, and then what a limit did. */
export function markersOf(moments: readonly Moment[], span: Span): Moment[] {
  const weight = ({ tone, limits }: Moment): number => (tone === "bad" ? 2 : limits.length > 0 ? 1 : 0);
  const markers = new Map<number, Moment>();
  for (const moment of moments) {
    const slot = Math.round(shareOf(span, moment.ms) * MARKER_SLOTS);
    const held = markers.get(slot);
    if (!held || weight(moment) > weight(held)) markers.set(slot, moment);
  }
  return [...markers.values()];
}

export function marksOf(moments: readonly Moment[], metric: Metric): number[] {
  return moments.filter(({ limits }) => limits.includes(metric)).map(({ ms }) => ms);
}

/** A kill is seen once the memory is free again. The moment to show is the peak before it, with what was printed. */
function beforeKill({ execution, samples, events }: ReplayData, killMs: number): number {
  const recent = ({ ms }: Point): boolean => ms <= killMs && ms >= killMs - PEAK_WINDOW_MS;
  const points = toPoints(execution, samples, METRICS.memory.read).filter(recent);
  const peak = peakOf(points);
  const printed = events.findLast(({ type, offsetMs }) => type === "output" && offsetMs <= killMs);
  return Math.max(points.findLast(({ value }) => value === peak)?.ms ?? killMs, printed?.offsetMs ?? 0);
}

/** The offset at which a limit first failed, or else first stopped something. Null if the end says it all. */
export function decisiveMs(replay: ReplayData): number | null {
  const { events } = replay;
  const failure = events.find(({ type, data }) => type === "verdict" && data.after.flagged && !data.before.flagged);
  if (failure) return failure.offsetMs;
  const kill = events.find(({ type }) => type === "oom-kill");
  if (kill) return beforeKill(replay, kill.offsetMs);
  return events.find(({ type }) => type === "forks-refused")?.offsetMs ?? null;
}

/** The verdicts as they stood before the `later` events: each is what its next change started from. */
export function verdictsBefore(final: readonly Verdict[], later: readonly ExecutionEvent[]): readonly Verdict[] {
  const changes = later.filter((event) => event.type === "verdict");
  return final.map((verdict) => changes.find(({ data }) => data.limit === verdict.limit)?.data.before ?? verdict);
}
