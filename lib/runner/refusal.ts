import {
  formatList,
  LIMITS,
  type Cause,
  type Fix,
  type LimitName,
  type ResolvedRequest,
  type Verdict,
  type VerdictStatus,
} from "../contract";

/** What goes before "limit" in a sentence. */
function nounOf(limit: LimitName): string {
  return limit === "pids"
    ? "process"
    : LIMITS[limit].title.replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase());
}

/** The required limits that have one of these statuses and were not waived, as one cause. Null when there are none. */
export function unmetLimits(
  verdicts: readonly Verdict[],
  { required, allowUnenforced }: Pick<ResolvedRequest, "required" | "allowUnenforced">,
  statuses: readonly VerdictStatus[],
): { cause: Cause; fix: Fix | null } | null {
  const binding = verdicts.filter(({ limit }) => required.includes(limit) && !allowUnenforced.includes(limit));
  const groups = statuses.map((status) => binding.filter((verdict) => verdict.status === status));
  const unmet = groups.flat();
  const [first] = unmet;
  if (!first) return null;

  const claims = groups
    .filter((group) => group.length > 0)
    .map((group) => {
      const titles = formatList(group.map(({ limit }) => nounOf(limit)));
      const state =
        group[0]?.status === "unverified" ? "could not be verified" : `${group.length > 1 ? "are" : "is"} not enforced`;
      return `the ${titles} ${group.length > 1 ? "limits" : "limit"} ${state}`;
    });
  const reasons = new Set(unmet.flatMap((verdict) => verdict.cause?.message ?? []));
  const claim = claims.join(", and ").replace(/^t/, "T");
  return {
    cause: { code: first.cause?.code ?? first.status, message: [`${claim}.`, ...reasons].join(" ") },
    fix: first.fix,
  };
}
