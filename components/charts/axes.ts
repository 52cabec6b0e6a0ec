import { formatDuration } from "@/lib/contract";
import { CHARTS, type Charted } from "../../lib/present/metrics";
import type { Span } from "../../lib/present/points";

/** The plot's margins in pixels. They are fixed so that the cursor can be laid over it without redrawing it. */
export const PLOT = { left: 68, right: 16, top: 10, bottom: 24 };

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

const HOUR = 3600 * SECOND;
const CLOCK = {
  seconds: new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" }),
  minutes: new Intl.DateTimeFormat("en-GB", { timeStyle: "short" }),
  days: new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" }),
};

/** For a span of times since the epoch: ticks at round times of the browser's zone. */
export function clockTicks({ startMs, endMs }: Span): number[] {
  const offsetAt = (ms: number): number => new Date(ms).getTimezoneOffset() * 60 * SECOND;
  const local = timeTicks({ startMs: startMs - offsetAt(startMs), endMs: endMs - offsetAt(startMs) });
  return local.map((ms) => ms + offsetAt(ms + offsetAt(startMs)));
}

export function formatClockTick(ms: number, { startMs, endMs }: Span): string {
  const isMidnight = new Date(ms).setHours(0, 0, 0, 0) === ms;
  return CLOCK[
    isMidnight || endMs - startMs > 72 * HOUR ? "days" : endMs - startMs < 150 * SECOND ? "seconds" : "minutes"
  ].format(ms);
}

/** Round values from zero to just above the highest reading or limit, leaving room for the limit's label. */
export function valueTicks(metric: Charted, peak: number, limit: number | null): number[] {
  const top = Math.max(peak * 1.02, limit === null ? CHARTS[metric].smallestTop : limit * 1.2, 1);
  const decade = 10 ** Math.floor(Math.log10(top / 4));
  const step =
    metric === "cpu" || metric === "pressure"
      ? decade * ([1, 2, 2.5, 5].find((factor) => top / (factor * decade) <= 4) ?? 10)
      : Math.max(1, 2 ** Math.ceil(Math.log2(top / 5)));
  return Array.from({ length: Math.ceil(top / step) + 1 }, (_, index) => index * step);
}
