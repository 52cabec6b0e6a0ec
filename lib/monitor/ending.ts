import { formatBytes, formatDuration, plural, replNote, type ExecutionSummary, type Outcome } from "../contract";
import { withRefusedHosts } from "../present/egress";
import type { Recording } from "../store/recording";

export type Ending = Parameters<Recording["finish"]>[0] & { outcome: Outcome };

/** An engine gives 128 and the number for a program that a signal ended. The numbers are Linux's, on any host. */
const SIGNALS: Record<number, string> = {
  1: "SIGHUP",
  2: "SIGINT",
  3: "SIGQUIT",
  4: "SIGILL, an illegal instruction",
  5: "SIGTRAP",
  6: "SIGABRT, an abort",
  7: "SIGBUS, a bus error",
  8: "SIGFPE, an arithmetic error",
  9: "SIGKILL",
  11: "SIGSEGV, a segmentation fault",
  13: "SIGPIPE, a broken pipe",
  14: "SIGALRM",
  15: "SIGTERM",
  24: "SIGXCPU, a ulimit on CPU time",
  25: "SIGXFSZ, a ulimit on file size",
  31: "SIGSYS, a forbidden system call",
};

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
    case "exited": {
      const signal = SIGNALS[(exitCode ?? 0) - 128];
      const notes = [signal && `That is the code of ${signal}.`, cause?.message].filter(Boolean).join(" ");
      return `Exited ${exitCode}${after}${also}${notes && `. ${notes}`}`;
    }
    case "oom-killed":
      return typeof held === "number" && !cause
        ? `Killed${after} at its ${formatBytes(held)} memory limit`
        : `Killed${after} when memory ran out${cause ? `. ${cause.message}` : ""}`;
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
  const ended = { ...recording.execution, ...ending };
  // A gap is counted up to when it is noticed, which can be after the end.
  const unwatchedMs = Math.min(ended.unwatchedMs, ended.usage.wallMs ?? Infinity);
  const what = withRefusedHosts(describe(ended, by), ended.egress);
  const note = replNote(ended.repl, ended.outcome === "exited");
  recording.finish({ summary: note ? `${what.replace(/\.$/, "")}. ${note}` : what, ...ending, unwatchedMs });
}
