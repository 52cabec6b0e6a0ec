import { isDeepStrictEqual } from "node:util";
import type { LimitName, Verdict } from "../contract";

const earlierOn = (earlier: readonly Verdict[], name: LimitName): Verdict | undefined =>
  earlier.find(({ limit }) => limit === name);

/** Fresh verdicts, which remember each limit that has failed, or has been flagged and then mended. */
export function withHistory(earlier: readonly Verdict[], fresh: readonly Verdict[]): Verdict[] {
  return fresh.map((verdict) => {
    const before = earlierOn(earlier, verdict.limit);
    const failed = before && (before.everNotEnforced || (before.flagged && !verdict.flagged));
    return failed ? { ...verdict, everNotEnforced: true } : verdict;
  });
}

export function isNewlyFlagged(earlier: readonly Verdict[], fresh: readonly Verdict[]): boolean {
  return fresh.some(({ limit, flagged }) => flagged && !earlierOn(earlier, limit)?.flagged);
}

const gist = ({ status, flagged, effective, cause }: Verdict): unknown => [
  status,
  flagged,
  effective,
  cause?.code === "frozen",
];

/** The changes that are worth an event. New wording or new evidence for the same finding is not. */
export function verdictChanges(
  earlier: readonly Verdict[],
  later: readonly Verdict[],
): { limit: LimitName; before: Verdict; after: Verdict }[] {
  return later.flatMap((after) => {
    const before = earlierOn(earlier, after.limit);
    return before && !isDeepStrictEqual(gist(before), gist(after)) ? { limit: after.limit, before, after } : [];
  });
}
