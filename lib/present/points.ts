import type { ExecutionEvent, ExecutionSummary, Sample } from "../contract";
import { metricLimit, type Metric, type MetricLimit } from "./metrics";

/** A reading at an offset from the start of a run. Null is a gap. */
export interface Point {
  ms: number;
  value: number | null;
}

export interface Span {
  startMs: number;
  endMs: number;
}

/** The limit from this offset until the next step. */
export type LimitStep = MetricLimit & { ms: number };

const BUCKETS = 200;
const SHORTEST_GAP_MS = 5000;

function offsetOf(execution: ExecutionSummary, at: string): number {
  return Math.max(0, Date.parse(at) - Date.parse(execution.startedAt ?? execution.createdAt));
}

/** The part of a run worth drawing. A container may have run for weeks before anything watched it. */
export function spanOf(
  execution: ExecutionSummary,
  samples: readonly Sample[],
  events: readonly ExecutionEvent[],
): Span {
  const [first = 0, last = 0] = [samples[0], samples.at(-1)].map((sample) => sample && offsetOf(execution, sample.at));
  const endMs = Math.max(1, last, execution.usage.wallMs ?? 0, events.at(-1)?.offsetMs ?? 0);
  return { startMs: first > SHORTEST_GAP_MS ? Math.min(first, endMs - 1) : 0, endMs };
}

/** One figure of each sample, with a break wherever samples stopped coming. */
export function toPoints(
  execution: ExecutionSummary,
  samples: readonly Sample[],
  read: (sample: Sample) => number | null,
): Point[] {
  const points = samples.map((sample) => ({ ms: offsetOf(execution, sample.at), value: read(sample) }));
  // A long run arrives thinned, so its ordinary spacing grows with its length.
  const gapMs = Math.max(SHORTEST_GAP_MS, ((points.at(-1)?.ms ?? 0) - (points[0]?.ms ?? 0)) / 50);
  return points.flatMap((point, index) => {
    const before = points[index - 1];
    return before && point.ms - before.ms > gapMs ? [{ ms: before.ms + 1, value: null }, point] : [point];
  });
}

/** The points inside a span, at most three to each stretch of it: the lowest, the highest and a gap. */
export function thinPoints(points: readonly Point[], { startMs, endMs }: Span): Point[] {
  const bucketMs = (endMs - startMs) / BUCKETS;
  const buckets = new Map<number, { low?: Point; high?: Point; gap?: Point }>();
  for (const point of points) {
    if (point.ms < startMs || point.ms > endMs) continue;
    const index = Math.floor(point.ms / bucketMs);
    const bucket = buckets.get(index) ?? {};
    buckets.set(index, bucket);
    if (point.value === null) bucket.gap ??= point;
    else {
      if (point.value < (bucket.low?.value ?? Infinity)) bucket.low = point;
      if (point.value >= (bucket.high?.value ?? 0)) bucket.high = point;
    }
  }
  return [...buckets.values()].flatMap((bucket) => [...new Set(Object.values(bucket))].sort((a, b) => a.ms - b.ms));
}

export function valueAt(points: readonly Point[], ms: number): number | null {
  return points.findLast((point) => point.ms <= ms)?.value ?? null;
}

export function peakOf(points: readonly Point[]): number | null {
  return points.reduce<number | null>((peak, { value }) => (value === null ? peak : Math.max(peak ?? 0, value)), null);
}

export function limitSteps(
  execution: ExecutionSummary,
  events: readonly ExecutionEvent[],
  metric: Metric,
): LimitStep[] {
  const changes = events.filter((event) => event.type === "verdict").filter(({ data }) => data.limit === metric);
  return [
    { ms: 0, ...metricLimit(changes[0] ? [changes[0].data.before] : execution.verdicts, metric) },
    ...changes.map(({ offsetMs, data }) => ({ ms: offsetMs, ...metricLimit([data.after], metric) })),
  ];
}
