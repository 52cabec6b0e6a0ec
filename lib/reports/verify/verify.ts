import { checkInput, errorBodySchema, LimitproofError, upgrade, type Assurance } from "../../contract";
import { VERSION } from "../../util/version";
import { checkExecution, earlierVerdicts, savedExecutionSchema, type Mismatch } from "./check-execution";
import { jsonValues } from "./json-values";

type Located = Omit<Mismatch, "byOlderRules"> & { line: number; executionId: string };

export interface Verification {
  /** Everything follows. It does not mean that the limits held: `byAssurance` says that. */
  consistent: boolean;
  executions: number;
  byAssurance: Partial<Record<Assurance, number>>;
  partlyWatched: number;
  verdictsChecked: number;
  codeHashesChecked: number;
  mismatches: Located[];
  /** Verdicts of an earlier release that today's rules would give otherwise. They leave the file consistent. */
  judgedOtherwiseToday: Located[];
  /** Versions of limitproof other than this one that wrote the file, and whose rules may differ. */
  otherVersions: string[];
  proves: string;
  doesNotProve: string;
}

const PROVES = "Each verdict follows from the evidence stored with it, and any code matches its hash.";
const DOES_NOT_PROVE =
  "That the evidence is genuine, that no execution was left out, or that the code was safe. Exports are not signed, " +
  "so whoever can edit one can rewrite a verdict and its evidence together. Summaries, outcomes and samples are not checked.";

/** A page of `GET /executions` stands for its items. */
function executionsIn(value: unknown): unknown[] {
  const { items } = value as { items?: unknown };
  return Array.isArray(items) ? items : [value];
}

function notAnExecution(line: number, value: unknown, problem: string | undefined): LimitproofError {
  const { data } = errorBodySchema.safeParse(value);
  const what = data
    ? `holds the server's error instead of an export: ${data.error.message}`
    : `is not an execution (${problem})`;
  return new LimitproofError("invalid-request", `line ${line}: ${what}`);
}

/** Judges saved executions again. Throws `invalid-request` for a file that is not one or more of them. */
export async function verify(file: AsyncIterable<Buffer>): Promise<Verification> {
  const counts = { executions: 0, partlyWatched: 0, verdictsChecked: 0, codeHashesChecked: 0 };
  const byAssurance: Verification["byAssurance"] = {};
  const mismatches: Located[] = [];
  const judgedOtherwiseToday: Located[] = [];
  const versions = new Set<string>();

  for await (const { value, line } of jsonValues(file)) {
    for (const item of executionsIn(value)) {
      const parsed = checkInput(savedExecutionSchema, upgrade(item));
      if ("problems" in parsed) throw notAnExecution(line, item, parsed.problems[0]?.message);
      const execution = parsed.value;
      for (const { byOlderRules, ...mismatch } of checkExecution(execution))
        (byOlderRules ? judgedOtherwiseToday : mismatches).push({ line, executionId: execution.id, ...mismatch });
      counts.executions++;
      if (execution.unwatchedMs > 0) counts.partlyWatched++;
      counts.verdictsChecked += execution.verdicts.length + earlierVerdicts(execution).length;
      if (typeof execution.request.code === "string") counts.codeHashesChecked++;
      byAssurance[execution.assurance] = (byAssurance[execution.assurance] ?? 0) + 1;
      if (execution.exportedBy && execution.exportedBy !== VERSION) versions.add(execution.exportedBy);
    }
  }
  if (counts.executions === 0)
    throw new LimitproofError("invalid-request", "holds no executions; check the export's filter");
  return {
    consistent: mismatches.length === 0,
    ...counts,
    byAssurance,
    mismatches,
    judgedOtherwiseToday,
    otherVersions: [...versions],
    proves: PROVES,
    doesNotProve: DOES_NOT_PROVE,
  };
}
