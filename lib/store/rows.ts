import { deflateSync, inflateSync } from "node:zlib";
import { upgrade, type ExecutionSummary, type LimitName, type Verdict } from "../contract";
import type { Prisma } from "./generated/client";

/** Stored, so a limit keeps its bit for ever. */
export const LIMIT_BITS: Record<LimitName, number> = {
  cpu: 1 << 0,
  memory: 1 << 1,
  swap: 1 << 2,
  pids: 1 << 3,
  cpuset: 1 << 4,
  io: 1 << 5,
  network: 1 << 6,
  readOnlyRoot: 1 << 7,
  tmpfs: 1 << 8,
  capabilities: 1 << 9,
  noNewPrivileges: 1 << 10,
  seccomp: 1 << 11,
  user: 1 << 12,
  logs: 1 << 13,
  hostAccess: 1 << 14,
};

/** Raise it when `changingColumns` gains a column, so that stored rows get theirs. */
export const COLUMNS_VERSION = 2;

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
