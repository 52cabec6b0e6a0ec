import { plural, WORKSPACE_NOTES, type Execution } from "../../contract";
import { limitsInShort } from "../../present/limits-in-short";
import { reveal } from "../../reports/reveal";
import { fixLines } from "../terminal/fix-lines";
import { ASSURANCE_STYLES, paint, type Style } from "../terminal/paint";

/** On stderr. A script hears only of what needs a look, so that a plain run's stderr is the program's alone. */
export function printEnding(execution: Execution, siteUrl: string, savedFiles: boolean): void {
  const { id, outcome, summary, assurance, usage, artifacts, artifactsOmitted, workspaceNotSaved } = execution;
  const expired = execution.workspaceStatus === "expired" ? WORKSPACE_NOTES.expired : undefined;
  const notes = [expired, artifactsOmitted?.message, workspaceNotSaved?.message].filter((note) => note !== undefined);
  const plain =
    outcome === "exited" &&
    assurance === "held" &&
    notes.length === 0 &&
    !execution.repl?.lostBecause &&
    !usage.oomKills &&
    !usage.forksRefused;
  if (plain && !process.stderr.isTTY) return;

  const say = (line: string, style?: Style): void => console.error(paint(style, reveal(line), process.stderr));
  const limits = limitsInShort(execution);
  const sentence = `limitproof: ${summary.replace(/\.?$/, ".")}`;
  if (assurance === "held") say(`${sentence} ${limits.join("")}`, plain ? "dim" : "bold");
  else say(sentence, "bold");
  if (assurance !== "held") for (const line of limits) say(line, ASSURANCE_STYLES[assurance]);
  if (execution.workspaceStatus === "new") say(WORKSPACE_NOTES.new, "dim");
  for (const note of notes) say(note, "yellow");
  for (const line of fixLines(execution.fix, process.stderr)) console.error(line);
  if (artifacts.length > 0 && !savedFiles) {
    say(`To save its ${plural(artifacts.length, "file")}: limitproof show ${id} --output DIR`, "dim");
  }
  say(`${siteUrl}/executions/${id}`, "dim");
}
