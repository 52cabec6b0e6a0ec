import { plural } from "../../contract";
import { defused } from "../terminal/defused";
import { fixLines } from "../terminal/fix-lines";
import { indent } from "../terminal/lines";
import { paint } from "../terminal/paint";
import type { Failure } from "./judge-container";
import type { Checked } from "./look";

export interface CheckReport {
  exitCode: 0 | 1 | 2;
  summary: string;
  items: Checked[];
}

export function reportOn(items: Checked[]): CheckReport {
  const failed = items.filter(({ failures }) => failures.length > 0).length;
  const all = plural(items.length, "container");
  if (items.length === 0)
    return { exitCode: 2, summary: "No container matches. Check --label and --name against: docker ps --all", items };
  if (failed > 0) return { exitCode: 1, summary: `${failed} of ${all} failed.`, items };
  if (items.some(({ state }) => state === "running")) return { exitCode: 0, summary: `${all} passed.`, items };
  return { exitCode: 1, summary: "Nothing that matches is running, so no limit could be verified.", items };
}

function failureLines({ kind, subjects, summary, cause, fix, lastLines }: Failure): string[] {
  const word = kind === "attention" ? subjects.join() : kind;
  const log = lastLines.length > 0 ? ["Its log ends:", ...indent(lastLines.map((line) => paint("dim", line)))] : [];
  return [
    `${paint(kind === "flagged" ? "red" : "yellow", word)}: ${summary}`,
    ...indent([...(cause ? [cause] : []), ...log, ...fixLines(fix).filter(Boolean)]),
  ];
}

function containerLines({ name, state, enforced, failures }: Checked): string[] {
  if (failures.length > 0)
    return [`${paint("red", "FAIL")} ${paint("bold", name)}`, ...indent(failures.flatMap(failureLines))];
  const how =
    state === "running" ? `enforced: ${enforced.join(", ") || "nothing"}` : "has ended, so only its record was checked";
  return [`${paint("green", "ok")}   ${name} ${paint("dim", `(${how})`)}`];
}

/** Those that passed come first, so that the failures are what a CI job's log ends with. */
export function reportLines(report: CheckReport): string[] {
  const { items, summary } = defused(report);
  const lines = items
    .toSorted((a, b) => Math.sign(a.failures.length) - Math.sign(b.failures.length))
    .flatMap(containerLines);
  return [...lines, ...(lines.length > 0 ? [""] : []), summary];
}
