import { formatDuration, formatList } from "./format";
import { LIMITS, type LimitName } from "./limits";
import type { Assurance, Evidence, VerdictStatus } from "./verdict";

export const STATUS_WORDS: Record<VerdictStatus, string> = {
  enforced: "Enforced",
  "not-enforced": "Not enforced",
  "not-set": "Not set",
  unverified: "Unverified",
  "not-applicable": "Not applicable",
};

export const ASSURANCE_WORDS: Record<Assurance, string> = {
  held: "Limits held",
  flagged: "Flagged",
  waived: "Flagged, waived",
  unverified: "Unverified",
  "no-limits": "No limits",
  "not-run": "Not run",
  pending: "Pending",
};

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

const IN_A_SENTENCE: Partial<Record<LimitName, string>> = { cpu: "CPU", cpuset: "CPU pinning", pids: "process" };

/** "CPU limit", "memory and process limits". */
export function formatLimitList(names: readonly LimitName[]): string {
  const words = names.map((name) => IN_A_SENTENCE[name] ?? LIMITS[name].title.toLowerCase());
  return `${formatList(words)} ${names.length === 1 ? "limit" : "limits"}`;
}

export function describeUnwatched(unwatchedMs: number): string {
  return `It ran for up to ${formatDuration(unwatchedMs)} while limitproof was not watching. No verdict covers that time.`;
}
