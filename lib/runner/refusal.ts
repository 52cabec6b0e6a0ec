import { type Cause, type Fix, type ResolvedRequest, type Verdict, type VerdictStatus } from "../contract";
import { formatLimitList } from "../present/verdict-words";
import type { Recording } from "../store/recording";

/** Records which of the limits that the request waived do fail. */
export function noteWaivers(recording: Recording): void {
  const { request, verdicts, caller } = recording.execution;
  const limits = request.allowUnenforced.filter((name) =>
    verdicts.some(({ limit, status }) => limit === name && (status === "not-enforced" || status === "unverified")),
  );
  if (limits.length > 0) recording.addEvent({ type: "waived", data: { limits, by: caller ?? "" } });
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
      const state =
        group[0]?.status === "unverified" ? "could not be verified" : `${group.length > 1 ? "are" : "is"} not enforced`;
      return `the ${formatLimitList(group.map(({ limit }) => limit))} ${state}`;
    });
  const reasons = new Set(unmet.flatMap((verdict) => verdict.cause?.message ?? []));
  const claim = claims.join(", and ").replace(/^t/, "T");
  return {
    cause: { code: first.cause?.code ?? first.status, message: [`${claim}.`, ...reasons].join(" ") },
    fix: first.fix,
  };
}
