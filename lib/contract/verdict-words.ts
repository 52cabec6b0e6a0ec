import { formatDuration } from "./format";
import type { Assurance, Evidence } from "./verdict";

/** After a count, as in "5 with no limits". */
export const COUNTED_AS: Record<Assurance, string> = {
  held: "held",
  waived: "waived",
  flagged: "flagged",
  unverified: "unverified",
  "no-limits": "with no limits",
  "not-run": "not run",
  pending: "pending",
};

export const SOURCE_WORDS: Record<Evidence["source"], string> = {
  kernel: "Kernel",
  inspect: "Engine's record",
  engine: "Engine",
  stats: "Engine's stats",
  behaviour: "Behaviour",
};

export function describeUnwatched(unwatchedMs: number): string {
  return `It ran for up to ${formatDuration(unwatchedMs)} while limitproof was not watching. No verdict covers that time.`;
}
