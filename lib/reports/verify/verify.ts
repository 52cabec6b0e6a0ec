import { checkInput, errorBodySchema, LimitproofError, upgrade, type Assurance } from "../../contract";
import { VERSION } from "../../util/version";
import { checkExecution, earlierVerdicts, savedExecutionSchema, type Mismatch } from "./check-execution";
import { SignatureCheck } from "./check-signatures";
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
  /** The keys whose signatures hold. Anyone can make a key, so compare these with the server's own. */
  signedBy: string[];
  /** How many executions have no signature. */
  unsigned: number;
  mismatches: Located[];
  /** Verdicts of an earlier release that today's rules would give otherwise. They leave the file consistent. */
  judgedOtherwiseToday: Located[];
  /** Versions of limitproof other than this one that wrote the file, and whose rules may differ. */
  otherVersions: string[];
  proves: string;
  doesNotProve: string;
}

const PROVES = {
  signed:
    "The file is whole and unchanged since the holder of that key exported it. Each verdict follows from the evidence " +
    "stored with it, and any code matches its hash.",
  unsigned: "Each verdict follows from the evidence stored with it, and any code matches its hash.",
};
const DOES_NOT_PROVE = {
  signed:
    "That the key is your server's, unless --key names it; that the server's host and database were honest; or that " +
    "the code was safe.",
  unsigned:
    "That the evidence is genuine, that no execution was left out, or that the code was safe. Whoever can edit an " +
    "unsigned file can rewrite a verdict and its evidence together. Summaries, outcomes and samples are not checked.",
};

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
export async function verify(file: AsyncIterable<Buffer>, requiredKey?: string): Promise<Verification> {
  const counts = { executions: 0, partlyWatched: 0, verdictsChecked: 0, codeHashesChecked: 0 };
  const byAssurance: Verification["byAssurance"] = {};
  const mismatches: Located[] = [];
  const judgedOtherwiseToday: Located[] = [];
  const versions = new Set<string>();
  const signatures = new SignatureCheck<Omit<Located, "message">>(requiredKey);

  for await (const { value, line } of jsonValues(file)) {
    for (const item of executionsIn(value)) {
      const parsed = checkInput(savedExecutionSchema, upgrade(item));
      if ("problems" in parsed) throw notAnExecution(line, item, parsed.problems[0]?.message);
      const execution = parsed.value;
      for (const { byOlderRules, ...mismatch } of checkExecution(execution))
        (byOlderRules ? judgedOtherwiseToday : mismatches).push({ line, executionId: execution.id, ...mismatch });
      const place = { line, executionId: execution.id, field: "signature" };
      const message = signatures.faultOf(item as object, execution, place);
      if (message) mismatches.push({ ...place, message });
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
  mismatches.push(...signatures.omissions());
  const kind = signatures.unsigned > 0 ? "unsigned" : "signed";
  return {
    consistent: mismatches.length === 0,
    ...counts,
    byAssurance,
    signedBy: [...signatures.keys],
    unsigned: signatures.unsigned,
    mismatches,
    judgedOtherwiseToday,
    otherVersions: [...versions],
    proves: PROVES[kind],
    doesNotProve: DOES_NOT_PROVE[kind],
  };
}
