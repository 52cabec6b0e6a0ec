import type { ExecutionSummary, Verdict } from "../contract";
import type { Prisma } from "./generated/client";

/** The columns that change while an execution runs. */
export function changingColumns(
  execution: ExecutionSummary,
): Omit<Prisma.ExecutionCreateManyInput, "id" | "kind" | "engine" | "createdAt" | "sourceSha256"> {
  const having = (test: (verdict: Verdict) => boolean): string =>
    execution.verdicts.reduce((list, verdict) => (test(verdict) ? `${list || ","}${verdict.limit},` : list), "");
  return {
    image: execution.request.image,
    state: execution.state,
    outcome: execution.outcome,
    assurance: execution.assurance,
    flagged: execution.flagged,
    enforced: having((verdict) => verdict.status === "enforced"),
    notEnforced: having((verdict) => verdict.everNotEnforced),
    notSet: having((verdict) => verdict.status === "not-set"),
    unverified: having((verdict) => verdict.status === "unverified"),
    notApplicable: having((verdict) => verdict.status === "not-applicable"),
    finishedAt: execution.finishedAt,
  };
}

export function parseDocument(json: string): ExecutionSummary {
  return JSON.parse(json) as ExecutionSummary;
}
