import { deflateSync, inflateSync } from "node:zlib";
import { LIMIT_NAMES, mapLimits, upgrade, type ExecutionSummary, type Verdict } from "../contract";
import type { Prisma } from "./generated/client";

/** These are stored, so a limit keeps its place in the list for ever. */
export const LIMIT_BITS = mapLimits((name) => 1 << LIMIT_NAMES.indexOf(name));

/** Raise it when `changingColumns` gains a column, or what is searched changes, so that stored rows catch up. */
export const COLUMNS_VERSION = 3;

/** The columns that change while an execution runs. */
export function changingColumns(
  execution: ExecutionSummary,
): Omit<Prisma.ExecutionCreateManyInput, "id" | "kind" | "engine" | "createdAt" | "sourceId"> {
  const having = (test: (verdict: Verdict) => boolean): number =>
    execution.verdicts.filter(test).reduce((bits, { limit }) => bits | LIMIT_BITS[limit], 0);
  return {
    image: execution.request.image,
    state: execution.state,
    outcome: execution.outcome,
    assurance: execution.assurance,
    flagged: execution.flagged,
    partlyWatched: execution.unwatchedMs > 0,
    containerName: execution.containerName,
    exitCode: execution.exitCode,
    calledHosts: execution.egress.length > 0 ? ` ${execution.egress.map(({ host }) => host).join(" ")} ` : null,
    hostRefused: execution.egress.some(({ allowed }) => !allowed),
    columnsVersion: COLUMNS_VERSION,
    enforced: having((verdict) => verdict.status === "enforced"),
    notEnforced: having((verdict) => verdict.everNotEnforced),
    notSet: having((verdict) => verdict.status === "not-set"),
    unverified: having((verdict) => verdict.status === "unverified"),
    notApplicable: having((verdict) => verdict.status === "not-applicable"),
    finishedAt: execution.finishedAt && new Date(execution.finishedAt),
  };
}

/** Verdicts repeat their field names and much of their evidence, so a document deflates to a fraction. */
export function packDocument(execution: ExecutionSummary): Uint8Array<ArrayBuffer> {
  return new Uint8Array(deflateSync(JSON.stringify(execution)));
}

export function parseDocument(packed: Uint8Array): ExecutionSummary {
  return upgrade(JSON.parse(inflateSync(packed).toString()));
}
