import { formatBytes, fix, type Cause, type ExecutionSummary, type Outcome, type Fix, type Usage } from "../contract";
import type { Ending } from "./ending";

export const SIGKILL = 9;
export const KILLED_EXIT_CODE = 128 + SIGKILL;
/** What gVisor gives for a program when its own kernel has died under it. */
const RUNTIME_LOST_EXIT_CODE = 128;
/** The kernel charges memory in batches, so a peak at the limit can read a little below it. */
const AT_THE_LIMIT = 0.9;

/** Why limitproof ended an execution. */
export interface Stop {
  outcome: Outcome;
  by?: string;
  cause?: Cause;
  fix?: Fix | null;
}

/** What is known of memory running out, around the end. */
export interface OomFacts {
  /** The kernel counted a kill in this container shortly before the end. */
  counted: boolean;
  /** The engine reported an OOM, and the kernel's counter was not read after it. */
  reported: boolean;
  /** On cgroup v2 the engine reports only a kill in this container. On v1 it reports a neighbour's, and a freeze, too. */
  reportIsKill: boolean;
  /** The container's own memory limit, if the kernel held one that the host has the memory to reach. */
  ownLimitBytes: number | null;
  /** A parent cgroup's ceiling, if that was met shortly before the end. */
  sharedLimitBytes: number | null;
  /** The kernel's own peak was read after the kill. */
  peakRead: boolean;
}

export interface ExitFacts {
  kind: ExecutionSummary["kind"];
  /** Null if the engine did not give one. */
  exitCode: number | null;
  stop: Stop | null;
  /** The last signal to end it that someone sent through the engine. */
  engineSignal: number | null;
  /** A managed sandbox's container ended under its program. */
  containerLost: boolean;
  outputCut: boolean;
  oom: OomFacts;
  /** The last totals that were read. */
  usage: Usage;
}

const failed = (code: string, message: string, remedy: Fix | null = null): Ending => ({
  outcome: "error",
  cause: { code, message },
  fix: remedy,
});

/** Why memory ran out, unless it was at the container's own limit. */
function oomCause({ oom, usage }: ExitFacts): Cause | null {
  const { ownLimitBytes, sharedLimitBytes, peakRead } = oom;
  if (ownLimitBytes !== null && (usage.peakMemoryBytes ?? 0) >= AT_THE_LIMIT * ownLimitBytes) return null;
  if (sharedLimitBytes !== null) {
    const message = `It reached the ${formatBytes(sharedLimitBytes)} memory limit that it shares with others under a parent cgroup.`;
    return { code: "shared-memory-limit", message };
  }
  if (ownLimitBytes !== null && !peakRead) return null;
  return { code: "out-of-memory", message: "Memory ran out before it reached any limit of its own." };
}

function classify(facts: ExitFacts): Ending {
  const { kind, exitCode, stop, engineSignal, containerLost, oom } = facts;
  const runtimeLost = containerLost && exitCode === RUNTIME_LOST_EXIT_CODE;
  const sigkilled = exitCode === KILLED_EXIT_CODE || runtimeLost || (exitCode === null && kind === "managed");
  const signal = sigkilled ? "SIGKILL" : null;

  // A deadline that is noticed late, as after a laptop's sleep, finds a program that had ended in time.
  const endedFirst = stop?.outcome === "timed-out" && !sigkilled;
  if (stop && !endedFirst) return { outcome: stop.outcome, cause: stop.cause ?? null, fix: stop.fix ?? null, signal };
  if (sigkilled && engineSignal !== SIGKILL && (oom.counted || oom.reported)) {
    return { outcome: "oom-killed", exitCode: KILLED_EXIT_CODE, signal, cause: oomCause(facts) };
  }
  if (kind === "observed") {
    if (exitCode === null) return { outcome: "unknown" };
    // A service that handles `docker stop` and exits cleanly has exited.
    return engineSignal !== null && exitCode > 128 ? { outcome: "killed", signal } : { outcome: "exited" };
  }

  if (facts.outputCut) return { outcome: "output-limit" };
  if (exitCode !== null && !(containerLost && sigkilled)) return { outcome: "exited" };
  if (!containerLost) return failed("engine-error", "The engine did not say how the program ended.");
  if (runtimeLost && engineSignal === null) {
    return failed(
      "runtime-failed",
      "The sandbox's runtime died under the program. gVisor does so at the PID limit, which counts its own threads.",
      fix("Start fewer processes, or raise limits.pids."),
    );
  }
  const cause = { code: "sandbox-removed", message: "Its container was stopped through the engine." };
  return { outcome: "killed", signal, cause };
}

/** How an execution ended, managed or observed, with its totals set right by that. The first cause to stop it wins. */
export function outcomeOf(facts: ExitFacts): Ending & { usage: Usage } {
  const ending = classify(facts);
  const { oom } = facts;
  const oomKilled = ending.outcome === "oom-killed";
  const usage = { ...facts.usage };
  if (oom.reported) {
    const wasKill = oom.reportIsKill || (oomKilled && !oom.counted);
    // A report that may be a neighbour's is no kill, but it leaves a count of none in doubt.
    usage.oomKills = wasKill ? (usage.oomKills ?? 0) + 1 : usage.oomKills || null;
  }
  const peakAtLimit = (usage.peakMemoryBytes ?? 0) >= AT_THE_LIMIT * (oom.ownLimitBytes ?? Infinity);
  // Memory can run out between two readings, and the last of those is then no peak.
  if (oomKilled && !oom.peakRead && !peakAtLimit) usage.peakMemoryBytes = null;
  return { exitCode: facts.exitCode, ...ending, usage };
}
