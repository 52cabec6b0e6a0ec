import { isDeepStrictEqual } from "node:util";
import { everFailed, fix, LIMITS, type Attention, type Fix, type LimitName, type Verdict } from "../../contract";
import { formatLimitList } from "../../present/verdict-words";

export interface Failure {
  kind: "flagged" | "unverified" | "required" | "attention";
  /** The limits that it is about, or the kind of attention. */
  subjects: string[];
  summary: string;
  cause: string | null;
  fix: Fix | null;
  lastLines: string[];
}

export interface Seen {
  /** `finished` is a job that exited with 0. `stopped` is any other container that has no process. */
  state: "running" | "finished" | "stopped";
  verdicts: Verdict[];
  /** Its service's. */
  attention: Attention[];
}

const FIXES: Record<Attention["kind"], Fix> = {
  down: fix("Mend what ended it, and start it again."),
  "oom-killed": fix("Raise its memory limit if it needs more, or mend the leak if it keeps growing."),
  frozen: fix("Raise its memory limit, or start it again without --oom-kill-disable."),
  restarting: fix("Mend what ends it."),
  unhealthy: fix("Mend what the check reports, or the check itself."),
  throttled: fix("Raise its CPU limit, or give it less work."),
  "near-limit": fix("Raise that limit before it is met."),
};

/** Verdicts that have one cause make one failure. */
function byCause(kind: Failure["kind"], verdicts: Verdict[], say: (group: Verdict[]) => string): Failure[] {
  const causeOf = ({ cause }: Verdict): string | null => cause?.message ?? null;
  return [...new Set(verdicts.map(causeOf))].map((cause) => {
    const group = verdicts.filter((verdict) => causeOf(verdict) === cause);
    const summary = say(group);
    const subjects = group.map(({ limit }) => limit);
    return {
      kind,
      subjects,
      summary,
      cause: cause && summary.includes(cause) ? null : cause,
      fix: group[0]?.fix ?? null,
      lastLines: [],
    };
  });
}

/** A fix that mends several limits is given once, after the last of them. */
function withOneFix(verdicts: Verdict[]): Verdict[] {
  const comesLater = ({ fix }: Verdict, index: number): boolean =>
    verdicts.slice(index + 1).some((other) => isDeepStrictEqual(other.fix, fix));
  return verdicts.map((verdict, index) => (comesLater(verdict, index) ? { ...verdict, fix: null } : verdict));
}

/** Why a container does not pass. A job that has finished has only its record left, so that is all that it is held to. */
export function failuresOf({ state, verdicts, attention }: Seen, required: readonly LimitName[]): Failure[] {
  const listOf = (group: Verdict[]): string => formatLimitList(group.map(({ limit }) => limit));
  const flagged = verdicts.filter(everFailed);
  const rest = verdicts.filter((verdict) => !everFailed(verdict));
  const lacking = rest.filter(
    ({ limit, status, recorded }) =>
      required.includes(limit) && (status === "not-set" || (status === "unverified" && recorded.kind === "unlimited")),
  );
  const unverified = rest.filter(
    (each) => !lacking.includes(each) && (each.status === "unverified" || each.mayBeDropped),
  );
  const isExplained = state === "stopped" && attention.some(({ kind }) => kind === "down" || kind === "restarting");
  const notRunning = {
    cause: { code: "not-running", message: "It is not running." },
    fix: fix("Start it, or remove it."),
  };
  const unread =
    state === "running"
      ? unverified
      : state === "finished" || isExplained
        ? []
        : rest.slice(0, 1).map((each) => ({ ...each, ...notRunning }));

  return [
    ...withOneFix(flagged).flatMap((verdict) =>
      byCause("flagged", [verdict], () => `${LIMITS[verdict.limit].title}: ${verdict.summary}`),
    ),
    ...byCause("required", lacking, (group) => `It lacks the ${listOf(group)} that --require names.`).map(
      (failure) => ({
        ...failure,
        fix: failure.fix ?? fix("Add that to its Compose file or its docker run line, and create it again."),
      }),
    ),
    ...byCause("unverified", unread, (group) =>
      state === "running" ? `Its ${listOf(group)} could not be verified.` : "Its limits could not be verified.",
    ).map((failure) => (state === "running" ? failure : { ...failure, subjects: [] })),
    ...attention.map(({ kind, summary, lastLines }): Failure => ({
      kind: "attention",
      subjects: [kind],
      summary,
      cause: null,
      fix: FIXES[kind],
      lastLines,
    })),
  ];
}
