import { constants } from "node:os";
import { formatBytes, formatDuration, plural, type ExecutionSummary, type Outcome } from "../contract";
import type { Recording } from "../store/recording";

export type Ending = Partial<ExecutionSummary> & { outcome: Outcome };

export const KILLED_EXIT_CODE = 128 + constants.signals.SIGKILL;

/** What happened, in one sentence. `by` is whoever stopped it. */
function describe(execution: ExecutionSummary, by: string | null): string {
  const { outcome, exitCode, usage, cause, request, verdicts } = execution;
  const after = usage.wallMs === null ? "" : ` after ${formatDuration(usage.wallMs)}`;
  const memory = verdicts.find((verdict) => verdict.limit === "memory");
  const held = memory?.status === "enforced" && memory.effective.kind === "value" ? memory.effective.value : null;
  const stops = [
    usage.oomKills && outcome !== "oom-killed" && `${plural(usage.oomKills, "process", "processes")} killed for memory`,
    usage.forksRefused && `${plural(usage.forksRefused, "fork")} refused`,
  ].filter(Boolean);
  const also = stops.length > 0 ? `, with ${stops.join(" and ")}` : "";

  switch (outcome) {
    case "exited":
      return `Exited ${exitCode}${after}${also}`;
    case "oom-killed":
      return typeof held === "number"
        ? `Killed${after} at its ${formatBytes(held)} memory limit`
        : `Killed${after} when memory ran out`;
    case "timed-out":
      return `Stopped at its ${formatDuration(request.timeoutMs ?? 0)} time limit${also}`;
    case "output-limit":
      return `Stopped${after} at its ${formatBytes(request.maxOutputBytes ?? 0)} output limit`;
    case "killed":
      return `Killed${by ? ` by ${by}` : ""}${execution.startedAt === null ? " before it ran" : after}`;
    case "limit-lost":
      return `Stopped${after}: ${cause?.message}`;
    case "refused":
      return `Refused: ${cause?.message}`;
    case "interrupted":
      return "Interrupted, because limitproof stopped";
    case "error":
      return `Failed: ${cause?.message}`;
    default:
      return "Ended while limitproof was not watching";
  }
}

export function finish(recording: Recording, ending: Ending, by: string | null = null): void {
  const finished = { finishedAt: new Date().toISOString(), ...ending, state: "finished" as const };
  recording.update({ summary: describe({ ...recording.execution, ...finished }, by), ...finished });
}
