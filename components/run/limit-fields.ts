import { LIMITS, mapLimitsWith, type LimitWith } from "@/lib/contract";

/** The limits that a form takes as one line of text, with their labels. */
export const LIMIT_FIELDS = mapLimitsWith("field", (name) => LIMITS[name].field ?? "");
export type LimitField = LimitWith<"field">;

/** Text that is no number stays text, so that the schema can say what is wrong with it. */
export function readNumber(text: string): number | string {
  // A comma before three digits could be either kind of separator.
  const number = Number(text.replace(/,(?=\d{1,2}$)/, "."));
  return Number.isFinite(number) ? number : text;
}

function readLimit(name: LimitField, text: string): unknown {
  if (/^(none|unlimited)$/i.test(text)) return null;
  const { unit } = LIMITS[name];
  // The gauges show CPU as a percentage of one core.
  const percent = unit === "cores" && /^(.+?)\s*%$/.exec(text)?.[1];
  if (percent) return typeof readNumber(percent) === "number" ? Number(readNumber(percent)) / 100 : text;
  return unit === "cores" || unit === "count" ? readNumber(text.replace(/\s*(core|PID|file)s?$/i, "")) : text;
}

/** Typed limits as a request's, unchecked. An empty field asks for nothing, and "none" lifts the limit. */
export function readLimits(typed: Partial<Record<LimitField, string>>): Record<string, unknown> {
  const filled = Object.entries(typed).filter(([, text]) => text.trim() !== "");
  return Object.fromEntries(filled.map(([name, text]) => [name, readLimit(name as LimitField, text.trim())]));
}
