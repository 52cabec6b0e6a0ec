import { FORMAT_VERSION, NO_USAGE, type ExecutionSummary } from "../contract";
import { newId } from "../util/new-id";

/** A new execution, with nothing known of it but its request. */
export function blankExecution(kind: ExecutionSummary["kind"], request: ExecutionSummary["request"]): ExecutionSummary {
  return {
    id: newId(),
    formatVersion: FORMAT_VERSION,
    kind,
    engine: request.engine,
    host: null,
    sandboxId: null,
    containerId: null,
    containerName: null,
    imageId: null,
    caller: null,
    request,
    codeSha256: null,
    createdAt: new Date().toISOString(),
    startedAt: null,
    finishedAt: null,
    state: "queued",
    outcome: null,
    assurance: "pending",
    flagged: false,
    unwatchedMs: 0,
    cause: null,
    fix: null,
    summary: "Waiting for a sandbox",
    exitCode: null,
    signal: null,
    truncated: false,
    usage: NO_USAGE,
    verdicts: [],
    artifacts: [],
    artifactsOmitted: null,
    workspaceStatus: null,
    workspaceNotSaved: null,
    repl: null,
    leftoverProcesses: 0,
    egress: [],
    engineFacts: null,
  };
}
