import { formatList, plural } from "../../contract";
import { revealLine } from "../reveal";
import { describeTotals } from "../wording";
import type { Verification } from "./verify";

const MAX_LINE_CHARS = 400;

const located = ({ line, executionId, field, message }: Verification["mismatches"][number]): string =>
  `line ${line}, ${executionId}: ${field} ${message}`;

/** For a terminal. Whatever came from the file is shown as text. */
export function describeVerification(result: Verification): string {
  const { consistent, mismatches, judgedOtherwiseToday, otherVersions } = result;
  const checked = `${plural(result.verdictsChecked, "verdict")} and ${plural(result.codeHashesChecked, "code hash", "code hashes")}`;
  const lines = [
    ...(judgedOtherwiseToday.length > 0
      ? [
          "An earlier release gave these verdicts, and today's rules differ. That is no sign of an edit.",
          ...judgedOtherwiseToday.map(located),
          "",
        ]
      : []),
    ...mismatches.map(located),
    ...(consistent ? [] : [""]),
    consistent
      ? `Consistent: checked ${checked}.`
      : `NOT consistent: ${plural(mismatches.length, "mismatch", "mismatches")}, after checking ${checked}.`,
    ...result.signedBy.map((key) => `Signed by the key ${key}.`),
    ...(result.unsigned > 0 ? [`Not signed: ${plural(result.unsigned, "execution")}.`] : []),
    `The file records ${describeTotals({ ...result, total: result.executions })}.`,
    ...(otherVersions.length > 0
      ? [`It was written by limitproof ${formatList(otherVersions)}, whose rules may differ.`]
      : []),
    "",
    `A pass proves: ${result.proves}`,
    `It does not prove: ${result.doesNotProve}`,
  ];
  return lines.map((line) => revealLine(line, MAX_LINE_CHARS)).join("\n");
}
