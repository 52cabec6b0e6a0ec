import { PROOF_RESULT_WORDS, type ProofResult, type ProofRun } from "../../contract";
import { indent } from "../terminal/lines";
import { paint, type Style } from "../terminal/paint";

const MARKS: Record<ProofResult, [style: Style, mark: string]> = {
  holds: ["green", "✓"],
  "does-not-hold": ["red", "✗"],
  inconclusive: ["yellow", "?"],
  "not-available": ["dim", "–"],
};

const widest = (texts: string[]): number => Math.max(...texts.map((text) => text.length));

export function proofLines({ summary, proofs }: ProofRun): string[] {
  const rows = proofs.map(({ limit, result, control, limited, allowList, cause }) => ({
    limit,
    note: cause?.message ?? (allowList && `With an allow-list: ${allowList.observed}`),
    result: result ?? "inconclusive",
    observed: control && limited ? `${control.observed} → ${limited.observed}` : "",
  }));
  const limitWidth = widest(rows.map(({ limit }) => limit));
  const resultWidth = widest(rows.map(({ result }) => PROOF_RESULT_WORDS[result]));
  const lines = rows.flatMap(({ limit, result, observed, note }) => {
    const [style, mark] = MARKS[result];
    const words = paint(style, PROOF_RESULT_WORDS[result].padEnd(resultWidth));
    const row = `${paint(style, mark)} ${limit.padEnd(limitWidth)}  ${words}  ${observed}`.trimEnd();
    return [row, ...indent(note ? [paint("dim", note)] : [])];
  });
  return [`${paint("bold", "Under load:")} ${summary} ${paint("dim", "(without the limit → with it)")}`, ...lines];
}
