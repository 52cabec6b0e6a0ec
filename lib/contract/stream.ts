import type { EngineView } from "./engine";
import type { ExecutionEvent } from "./event";
import type { Execution, ExecutionSummary } from "./execution";
import type { Sample, Usage } from "./sample";
import type { Sandbox } from "./sandbox";

/**
 * `GET /events`. The server-sent event's name is `type`, and its data is `data` as JSON. Verdicts here have
 * an empty `evidence`, to keep the stream small; `GET /sandboxes` and the execution have it.
 */
export type LiveMessage =
  | { type: "snapshot"; data: { engines: EngineView[]; sandboxes: Sandbox[] } }
  | { type: "engines"; data: { items: EngineView[] } }
  | { type: "sandbox"; data: Sandbox }
  | { type: "sandbox-removed"; data: { id: string } }
  | { type: "samples"; data: { items: { id: string; sample: Sample }[] } }
  | { type: "execution"; data: Pick<ExecutionSummary, "id" | "kind" | "caller" | "state" | "outcome"> }
  | { type: "heartbeat"; data: { at: string } };

/** `GET /executions/ID/stream`: all that is stored, then what follows. It ends with the finished execution. */
export type ExecutionMessage =
  | { type: "execution"; data: Execution }
  | { type: "events"; data: { items: ExecutionEvent[] } }
  | { type: "samples"; data: { items: Sample[]; usage: Usage } }
  | { type: "heartbeat"; data: { at: string } };

export const HEARTBEAT_MS = 5000;
