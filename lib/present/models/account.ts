import { plural, workspaceNote, type Execution, type Offer } from "../../contract";
import { egressForModels } from "../../present/egress";
import { limitsInShort } from "../limits-in-short";
import { adviceFor } from "./advice";

const SHOWN_CHARS = 6000;

/** Keeps both ends: a header is at the start, and a result or an error at the end. `rest` says how to get the middle. */
export function trimOutput(text: string, rest: (offset: number) => string, most = SHOWN_CHARS): string {
  const [half, cut] = [Math.floor(most / 2), text.length - most];
  if (cut <= 0) return text;
  const note = `[${plural(cut, "character")} left out; ${rest(half)}]`;
  return `${text.slice(0, half)}\n${note}\n${text.slice(text.length - half)}`.toWellFormed();
}

/** The values of a REPL's step, as its interpreter would print them. */
export function valuesOf({ results }: Pick<Execution, "results">): string {
  return results.flatMap(({ "text/plain": text }) => (typeof text === "string" ? text : [])).join("\n");
}

/** What limitproof itself tells a model of an execution, a line each: how it ended, what to do, and what was kept. */
export function accountOf(execution: Execution, offer: Offer): string[] {
  const { summary, repl, artifactsOmitted, workspaceNotSaved } = execution;
  const lines = [
    summary.replace(/\.?$/, "."),
    repl?.step === 1 && !repl.lostBecause && `This was step 1 of REPL ${repl.name}, so it had no earlier variables.`,
    ...adviceFor(execution, offer),
    ...egressForModels(execution),
    ...limitsInShort(execution),
    artifactsOmitted?.message,
    artifactsOmitted?.code === "over-cap" &&
      execution.request.workspace &&
      !workspaceNotSaved &&
      "The workspace has them all.",
    workspaceNote(execution.workspaceStatus),
    workspaceNotSaved?.message,
  ];
  return lines.filter((line) => typeof line === "string");
}
