import { deflateSync, inflateSync } from "node:zlib";
import type { ExecutionSummary, Verdict } from "../contract";
import type { Prisma } from "./generated/client";

/** The columns that change while an execution runs. */
export function changingColumns(
  execution: ExecutionSummary,
): Omit<Prisma.ExecutionCreateManyInput, "id" | "kind" | "engine" | "createdAt" | "sourceId"> {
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

/** Fourteen verdicts repeat their field names and much of their evidence, so a document deflates to a fraction. */
export function packDocument(execution: ExecutionSummary): Uint8Array<ArrayBuffer> {
  return new Uint8Array(deflateSync(JSON.stringify(execution)));
}

export function parseDocument(packed: Uint8Array): ExecutionSummary {
  return JSON.parse(inflateSync(packed).toString()) as ExecutionSummary;
}
