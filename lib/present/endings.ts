import { outcomeSchema, type Endings, type HistoryFilter, type Outcome } from "../contract";

/** After a count, as in "3 timed out". Those that exited are told apart by their code. */
const COUNTED_AS: Record<Exclude<Outcome, "exited">, string> = {
  "timed-out": "timed out",
  "oom-killed": "killed for memory",
  "output-limit": "stopped for too much output",
  killed: "killed on request",
  "limit-lost": "stopped when a limit was lost",
  refused: "refused",
  interrupted: "interrupted",
  error: "ended by a platform error",
  unknown: "whose end was not seen",
};
const ORDER = Object.keys(COUNTED_AS).map((name) => outcomeSchema.exclude(["exited"]).parse(name));

export interface EndingCount {
  /** As in "3 failed". */
  text: string;
  /** Finds these among the rest. */
  filter: Pick<HistoryFilter, "outcome" | "exitCode"> | null;
}

const counted = (count: number, words: string): string => `${count.toLocaleString("en-US")} ${words}`;

/** How executions ended, leaving out what none did. To pass is to exit with 0. */
export function countEndings({ total, byOutcome, byExitCode }: Endings): EndingCount[] {
  const passed = byExitCode["0"] ?? 0;
  const finished = Object.values(byOutcome).reduce((sum, count) => sum + count, 0);
  const all: [number, string, EndingCount["filter"]][] = [
    [passed, "passed", { outcome: "exited", exitCode: 0 }],
    [byOutcome.exited - passed, "failed", { outcome: "exited", exitCode: "nonzero" }],
    ...ORDER.map((outcome): (typeof all)[number] => [byOutcome[outcome], COUNTED_AS[outcome], { outcome }]),
    [total - finished, "not finished", null],
  ];
  return all.filter(([count]) => count > 0).map(([count, words, filter]) => ({ text: counted(count, words), filter }));
}

/** The failures by exit code, the most common first. */
export function countFailures({ byExitCode }: Endings): EndingCount[] {
  return Object.entries(byExitCode)
    .filter(([code]) => code !== "0")
    .sort(([, a], [, b]) => b - a)
    .map(([code, count]) => ({
      text: counted(count, `with code ${code}`),
      filter: { outcome: "exited", exitCode: Number(code) },
    }));
}
