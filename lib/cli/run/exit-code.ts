import type { Execution, Outcome } from "../../contract";

/** limitproof itself failed, as `docker run` has it. */
export const FAILED = 125;

const BY_OUTCOME: Partial<Record<Outcome, number>> = {
  "limit-lost": 122,
  "output-limit": 123,
  "timed-out": 124,
  refused: 126,
  "oom-killed": 137,
  killed: 143,
};

export const EXIT_CODES = `
Exits with the program's own code, or:
  122  a required limit stopped holding
  123  stopped at its output limit
  124  stopped at its time limit
  125  bad flags, or limitproof failed
  126  refused: a required limit is not enforced
  130  Ctrl-C, which kills the execution
  137  killed at its memory limit
  141  the reader of its output went away
  143  killed by someone else`;

export function exitCodeOf({ outcome, exitCode }: Execution): number {
  return (outcome === "exited" ? exitCode : outcome && BY_OUTCOME[outcome]) ?? FAILED;
}
