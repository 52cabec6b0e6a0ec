import {
  assuranceOf,
  formatDuration,
  formatList,
  formatReading,
  LIMITS,
  type Assurance,
  type Evidence,
  type LimitName,
  type Verdict,
  type VerdictStatus,
} from "../contract";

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

/** "CPU limit", "memory and process limits". */
export function formatLimitList(names: readonly LimitName[]): string {
  const words = names.map((name) => LIMITS[name].noun ?? LIMITS[name].title.toLowerCase());
  return `${formatList(words)} ${names.length === 1 ? "limit" : "limits"}`;
}

/** What the container asked for and what is expected of it, such as "0.1 cores; 1 core expected". Null if neither. */
export function formatAsks({ limit, askedBy, asked, expected }: Verdict): string | null {
  const own = asked.kind === "value" && askedBy !== "expectation" && formatReading(limit, asked);
  const demanded = expected && formatReading(limit, expected);
  return [own !== demanded && own, demanded && `${demanded} expected`].filter(Boolean).join("; ") || null;
}

/** Host access leads, since a container that has it can lift every other limit. */
export function gravestFirst(verdicts: readonly Verdict[]): Verdict[] {
  return verdicts.toSorted((a, b) => Number(b.limit === "hostAccess") - Number(a.limit === "hostAccess"));
}

export interface Remark {
  kind: "frozen" | "host-access" | "dropped";
  text: string;
}

/** What is no flag, and yet must be seen beside the word for a sandbox's limits. */
export function remarksOn(verdicts: readonly Verdict[]): Remark[] {
  const quiet = verdicts.filter(({ flagged }) => !flagged);
  const frozen = quiet.find(({ cause }) => cause?.code === "frozen")?.cause;
  const access = quiet.find(({ limit, status }) => limit === "hostAccess" && status === "not-set");
  const dropped = quiet.filter(({ mayBeDropped }) => mayBeDropped).map(({ limit }) => limit);
  const remarks: Remark[] = [];
  if (frozen) remarks.push({ kind: "frozen", text: `Frozen. ${frozen.message}` });
  if (access) remarks.push({ kind: "host-access", text: access.summary.replace(/^Not set\. /, "") });
  // A container with no limits claims nothing, and the engine's fault is reported once, on the engine.
  if (dropped.length > 0 && assuranceOf(verdicts, []) !== "no-limits") {
    const names = formatLimitList(dropped).replace(/limits?$/, "limits");
    remarks.push({ kind: "dropped", text: `This engine drops ${names} without a trace, so one may have been lost.` });
  }
  return remarks;
}

export const PARTLY_WATCHED = "partly watched";
export const PARTIAL_TOTALS = "as last read, before the end";

export function describeUnwatched(unwatchedMs: number): string {
  return `It ran for up to ${formatDuration(unwatchedMs)} while limitproof was not watching. No verdict covers that time.`;
}
