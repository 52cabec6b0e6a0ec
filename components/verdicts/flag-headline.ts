import { type Verdict } from "@/lib/contract";
import { formatLimitList } from "@/lib/present/verdict-words";

/** A longer list would push what it means out of a row. */
const MOST_NAMED = 4;

/** "CPU and memory limits not enforced". */
export function flagHeadline(failed: readonly Verdict[]): string {
  const named = formatLimitList(failed.map(({ limit }) => limit)).replace(/^./, (first) => first.toUpperCase());
  const limits = failed.length > MOST_NAMED ? `${failed.length} limits` : named;
  if (failed.every((verdict) => !verdict.flagged)) return `${limits} not enforced for a time`;
  return `${limits} ${failed.every((verdict) => verdict.status === "not-set") ? "missing" : "not enforced"}`;
}
