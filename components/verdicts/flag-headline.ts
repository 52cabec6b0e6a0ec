import { formatLimitList, type Verdict } from "@/lib/contract";

/** "CPU and memory limits not enforced". */
export function flagHeadline(failed: readonly Verdict[]): string {
  const limits = formatLimitList(failed.map(({ limit }) => limit)).replace(/^./, (first) => first.toUpperCase());
  if (failed.every((verdict) => !verdict.flagged)) return `${limits} not enforced for a time`;
  return `${limits} ${failed.every((verdict) => verdict.status === "not-set") ? "missing" : "not enforced"}`;
}
