import { capitalize, formatLimitList } from "@/components/format/limit-list";
import type { Verdict } from "@/lib/contract";

export function failedVerdicts(verdicts: readonly Verdict[]): Verdict[] {
  return verdicts.filter((verdict) => verdict.flagged || verdict.everNotEnforced);
}

/** "CPU and memory limits not enforced". */
export function flagHeadline(failed: readonly Verdict[]): string {
  const limits = capitalize(formatLimitList(failed.map((verdict) => verdict.limit)));
  if (failed.every((verdict) => !verdict.flagged)) return `${limits} not enforced for a time`;
  return `${limits} ${failed.every((verdict) => verdict.status === "not-set") ? "missing" : "not enforced"}`;
}
