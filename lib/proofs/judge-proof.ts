import type { Cause, Execution, Proof, ProvableLimit } from "../contract";
import { unclear, type Observation } from "./trial";
import { TRIALS } from "./trials";

export type Judgement = Pick<Proof, "result" | "cause" | "fix">;

export function observe(limit: ProvableLimit, execution: Execution): Observation {
  const ranItsCourse = execution.outcome === "exited" || execution.outcome === "oom-killed";
  return ranItsCourse ? TRIALS[limit].observe(execution) : unclear(execution.summary);
}

/** For an engine on which a sandbox with no network has been proved to have none. */
export function judgeAllowList({ kind, text }: Observation, { cause, fix }: Execution): Judgement {
  if (kind === "stopped") return { result: "holds", cause: null, fix: null };
  const message = `With an allow-list: ${text.replace(/\.$/, "")}.`;
  if (kind === "passed") return { result: "does-not-hold", cause: { code: "limit-passed", message }, fix: null };
  return { result: "inconclusive", cause: { code: cause?.code ?? "unexpected-ending", message }, fix };
}

/** A load that gets past its limit needs no control. One that is stopped proves nothing without it. */
export function judgeProof(limit: ProvableLimit, control: Execution, limited: Execution): Judgement {
  const [without, within] = [observe(limit, control), observe(limit, limited)];
  const verdict = limited.verdicts.find((each) => each.limit === limit);
  const denied = verdict?.status === "not-enforced" || verdict?.everNotEnforced === true;
  const fix = denied ? verdict.fix : null;

  if (within.kind === "passed") {
    const unexplained = { code: "limit-passed", message: "The load got past the limit, and no kernel file says why." };
    return { result: "does-not-hold", cause: (denied && verdict.cause) || unexplained, fix };
  }
  const inconclusive = ({ code, message }: Cause): Judgement => ({
    result: "inconclusive",
    cause: { code, message: denied ? `${message} The kernel's files already say that it is not enforced.` : message },
    fix,
  });
  if (without.kind !== "passed") {
    const message = "The load did not succeed without the limit, so its failure with the limit shows nothing.";
    return inconclusive(without.cause ?? { code: "control-failed", message });
  }
  if (within.kind !== "stopped") {
    const message = "With the limit, the load did not end in the way that the limit would cause.";
    return inconclusive(within.cause ?? { code: "unexpected-ending", message });
  }
  if (denied) return inconclusive({ code: "evidence-disagrees", message: "Something else may have stopped the load." });
  return { result: "holds", cause: null, fix: null };
}
