import { assuranceSchema, plural, type HistoryTotals } from "../../contract";
import { countEndings, countFailures, type EndingCount } from "../../present/endings";
import { COUNTED_AS } from "../../present/verdict-words";
import { printTable } from "./print-table";

const inWords = (counts: EndingCount[]): string => counts.map(({ text }) => text).join(", ");

export function printTotals(totals: HistoryTotals, groupBy: string | undefined): void {
  const { total, byAssurance, groups = [], gaps } = totals;
  const limits = assuranceSchema.options
    .filter((name) => byAssurance[name] > 0)
    .map((name) => `${byAssurance[name].toLocaleString("en-US")} ${COUNTED_AS[name]}`);
  const failures = countFailures(totals);
  console.log([plural(total, "execution"), inWords(countEndings(totals))].filter(Boolean).join(": "));
  if (failures.length > 0) console.log(`Failed: ${inWords(failures)}`);
  if (total > 0) console.log(`Limits: ${limits.join(", ")}`);
  if (gaps.some(({ reason }) => reason === "pruned")) console.log("Executions that retention removed are not counted.");
  if (groupBy === undefined || groups.length === 0) return;

  console.log();
  const rows = groups.map((group) => [group.value, String(group.total), inWords(countEndings(group))]);
  printTable([groupBy.toUpperCase(), "EXECUTIONS", "RESULT"], rows);
  const rest = groups.reduce((left, group) => left - group.total, total);
  if (rest > 0) console.log(`Smaller groups hold another ${plural(rest, "execution")}.`);
}
