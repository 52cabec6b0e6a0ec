import type { ServiceSample, ServiceSamples } from "@/lib/contract";
import type { Metric } from "@/lib/present/metrics";
import type { LimitStep, Point } from "@/lib/present/points";

/** One figure over the clock. A stretch reaches both edges of its steps, so that a lone step still shows. */
export function clockPoints(
  { items, stepMs, from, to }: ServiceSamples,
  figure: Exclude<keyof ServiceSample, "at">,
): Point[] {
  const [startMs, endMs] = [Date.parse(from), Date.parse(to)];
  const within = (ms: number): number => Math.min(endMs, Math.max(startMs, ms));
  const steps = items.flatMap((item) =>
    item[figure] === null ? [] : { at: Date.parse(item.at), value: item[figure] },
  );
  return steps.flatMap(({ at, value }, index) => {
    const [opens, closes] = [steps[index - 1]?.at !== at - stepMs, steps[index + 1]?.at !== at + stepMs];
    // The step that has just begun may have no sample yet, which is no gap.
    const isLatest = index === steps.length - 1 && endMs - (at + stepMs) < 3000;
    const places = [...(opens ? [at] : []), at + stepMs / 2, ...(closes ? [at + stepMs] : [])];
    const points: Point[] = places.map((ms) => ({ ms: within(ms), value }));
    return closes && !isLatest ? [...points, { ms: at + stepMs + 1, value: null }] : points;
  });
}

export function clockLimits({ limits }: ServiceSamples, metric: Metric): LimitStep[] {
  return limits[metric].map(({ at, value, status }) => ({
    ms: Date.parse(at),
    value,
    status,
    flagged: status === "not-enforced",
  }));
}
