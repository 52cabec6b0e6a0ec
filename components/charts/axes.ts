import { formatDuration } from "@/lib/contract";
import { METRICS, type Metric } from "../../lib/present/metrics";
import type { Span } from "../../lib/present/points";

/** The plot's margins in pixels. They are fixed so that the cursor can be laid over it without redrawing it. */
export const PLOT = { left: 60, right: 16, top: 10, bottom: 24 };

const SECOND = 1000;
const TIME_STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 15, 30].map((seconds) => seconds * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * 60 * SECOND),
  ...[1, 2, 6, 12, 24, 48, 168, 720].map((hours) => hours * 3600 * SECOND),
];

export function timeTicks({ startMs, endMs }: Span): number[] {
  const step = TIME_STEPS.find((candidate) => (endMs - startMs) / candidate < 5) ?? endMs - startMs;
  const first = Math.ceil(startMs / step);
  return Array.from({ length: Math.floor(endMs / step) - first + 1 }, (_, index) => (first + index) * step);
}

export function formatTick(ms: number): string {
  return ms === 0 ? "0" : formatDuration(ms);
}

/** Round values from zero to just above the highest reading or limit, leaving room for the limit's label. */
export function valueTicks(metric: Metric, peak: number, limit: number | null): number[] {
  const top = Math.max(peak * 1.02, limit === null ? METRICS[metric].smallestTop : limit * 1.2, 1);
  const decade = 10 ** Math.floor(Math.log10(top / 4));
  const step =
    metric === "cpu"
      ? decade * ([1, 2, 2.5, 5].find((factor) => top / (factor * decade) <= 4) ?? 10)
      : Math.max(1, 2 ** Math.ceil(Math.log2(top / 5)));
  return Array.from({ length: Math.ceil(top / step) + 1 }, (_, index) => index * step);
}
