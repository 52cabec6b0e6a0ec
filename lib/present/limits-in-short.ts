import { LIMITS, plural, type ExecutionSummary } from "../contract";

/** How the limits of an execution that ran held: a line for each that needs a look, or one line for them all. */
export function limitsInShort({ assurance, verdicts }: Pick<ExecutionSummary, "assurance" | "verdicts">): string[] {
  if (assurance === "not-run" || assurance === "pending") return [];
  if (assurance === "no-limits") return ["No limits were set."];
  if (assurance === "held") {
    return [`${plural(verdicts.filter(({ status }) => status === "enforced").length, "limit")} held.`];
  }
  return verdicts.flatMap(({ limit, status, flagged, everNotEnforced, mayBeDropped, summary }) => {
    const { title } = LIMITS[limit];
    if (flagged || mayBeDropped || status === "unverified") return `${title} ${status.replace("-", " ")}: ${summary}`;
    return everNotEnforced ? `${title} was not enforced for part of the run.` : [];
  });
}
