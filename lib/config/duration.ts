import { z } from "zod";
import { formatDuration } from "../contract";

const UNITS: [RegExp, number][] = [
  [/^ms$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
  [/^(w|weeks?)$/, 7 * 86_400_000],
  [/^(y|years?)$/, 365 * 86_400_000],
];
const LONGEST_MS = 100 * 365 * 86_400_000;

/** Reads "30s", "5 min", "1.5h" or "30 days", in milliseconds. A bare number is not a duration. */
export function parseDuration(text: string): number | null {
  const [, count, unit = ""] = /^(\d+(?:\.\d+)?)\s*([a-z]+)$/.exec(text.trim().toLowerCase()) ?? [];
  const unitMs = UNITS.find(([names]) => names.test(unit))?.[1];
  return unitMs === undefined ? null : Math.round(Number(count) * unitMs);
}

interface Bounds {
  minMs?: number;
  maxMs?: number;
  /** Whether "6m" could be meant as months, where reading it as minutes would destroy data. */
  long?: boolean;
}

export function durationInput(
  example: string,
  { minMs = 1, maxMs = LONGEST_MS, long = false }: Bounds = {},
): z.ZodType<number, string> {
  const problemWith = (text: string, ms: number | null): string | null => {
    if (ms === null) return `${JSON.stringify(text)} is not a duration`;
    if (long && /\d\s*m$/i.test(text.trim())) return `"${text}" could be minutes or months`;
    if (ms < minMs) return `is below the shortest allowed, ${formatDuration(minMs)}`;
    return ms > maxMs ? `is over the longest allowed, ${formatDuration(maxMs)}` : null;
  };
  return z.string({ error: `must be a duration with its unit; try ${example}` }).transform((text, context) => {
    const ms = parseDuration(text);
    const problem = problemWith(text, ms);
    if (ms !== null && problem === null) return ms;
    context.addIssue({ code: "custom", message: `${problem}; try ${example}` });
    return z.NEVER;
  });
}
