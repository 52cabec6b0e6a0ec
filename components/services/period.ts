import { parseAsIsoDateTime, parseAsString, parseAsStringLiteral } from "nuqs";

const MINUTE_MS = 60_000;
const LENGTHS_MS = { "15m": 15 * MINUTE_MS, hour: 60 * MINUTE_MS, week: 7 * 24 * 60 * MINUTE_MS };
/** By the browser's clock. */
const NIGHT = { fromHour: 20, toHour: 8 };

export const RANGES = { "15m": "15 min", hour: "Hour", night: "Night", week: "Week" };
export type Range = keyof typeof RANGES;

export const SERVICE_PARAMS = {
  engine: parseAsString,
  group: parseAsString,
  name: parseAsString,
  range: parseAsStringLiteral(Object.keys(RANGES) as Range[]).withDefault("hour"),
  from: parseAsIsoDateTime,
  to: parseAsIsoDateTime,
  q: parseAsString.withDefault(""),
};

/** What the address asks for. A `from` or a `to` takes the place of the range. */
export interface Choice {
  range: Range;
  from: Date | null;
  to: Date | null;
}

/** `to` is absent for a period that goes on. */
export function periodOf({ range, from, to }: Choice, now: number): { from?: string; to?: string } {
  if (from ?? to) return { from: from?.toISOString(), to: to?.toISOString() };
  if (range !== "night") return { from: new Date(now - LENGTHS_MS[range]).toISOString() };
  const [evening, morning] = [new Date(now), new Date(now)];
  evening.setDate(evening.getDate() - 1);
  evening.setHours(NIGHT.fromHour, 0, 0, 0);
  morning.setHours(NIGHT.toHour, 0, 0, 0);
  return { from: evening.toISOString(), to: morning.getTime() < now ? morning.toISOString() : undefined };
}
