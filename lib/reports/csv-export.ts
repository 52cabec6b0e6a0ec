import { setImmediate as yieldToOthers } from "node:timers/promises";
import { stringify } from "csv-stringify/sync";
import { commandLine, LIMIT_NAMES, usageSchema, type Execution, type LimitName } from "../contract";
import { hostsOf } from "../present/egress";
import { cut, reveal } from "./reveal";
import { summariesOf, type Selection } from "./selection";

type Cell = string | number | boolean | null | undefined;

/** A spreadsheet is for scanning. The other formats have every text whole. */
const MAX_CELL_CHARS = 2000;
/** Without it Excel reads UTF-8 as the local code page. */
const BYTE_ORDER_MARK = "\ufeff";
/** Where a formula could begin. Many locales split a row at each semicolon, and then heed no quotes around a line break. */
const FORMULA_START = /(^|[;\n])(?=(?:[^\S\r\n]|")*[-+=@－＋＝＠])/g;

type Columns = Record<string, (execution: Execution) => Cell>;

function columns<Name extends string>(
  names: readonly Name[],
  cell: (from: Execution, name: Name) => Cell,
  prefix = "",
): Columns {
  return Object.fromEntries(names.map((name) => [prefix + name, (execution: Execution) => cell(execution, name)]));
}

const own = (...names: { [K in keyof Execution]: Execution[K] extends Cell ? K : never }[keyof Execution][]): Columns =>
  columns(names, (execution, name) => execution[name]);

/** A limit that failed at any time did not hold, whatever it ended as. */
function worstStatus({ verdicts }: Execution, name: LimitName): Cell {
  const verdict = verdicts.find(({ limit }) => limit === name);
  return verdict?.everNotEnforced ? "not-enforced" : verdict?.status;
}

/** A later limit's column goes at the end, since a spreadsheet's formulas name columns by position. */
const FIRST_LIMITS = 14;

const COLUMNS: Columns = {
  ...own("id", "createdAt", "startedAt", "finishedAt", "kind", "engine", "caller", "containerName"),
  ...own("state", "outcome", "exitCode", "assurance", "flagged", "unwatchedMs", "summary"),
  ...columns(LIMIT_NAMES.slice(0, FIRST_LIMITS), worstStatus, "verdict."),
  allowUnenforced: ({ request }) => request.allowUnenforced.join(" "),
  ...columns(usageSchema.omit({ partial: true }).keyof().options, ({ usage }, name) => usage[name]),
  ...columns(["profile", "image", "language", "code"], ({ request }, name) => request[name]),
  command: ({ request }) => request.command && commandLine(request.command),
  labels: ({ request }) => JSON.stringify(request.labels),
  ...own("imageId", "codeSha256", "stdout", "stderr", "truncated"),
  partialTotals: ({ usage }) => usage.partial,
  ...columns(LIMIT_NAMES.slice(FIRST_LIMITS), worstStatus, "verdict."),
  hostsCalled: ({ egress }) => hostsOf(egress, true).join(" "),
  hostsRefused: ({ egress }) => hostsOf(egress, false).join(" "),
  ...columns(
    ["bytesOut", "bytesIn"],
    ({ egress }, name) => egress.reduce((sum, entry) => sum + entry[name], 0),
    "egress.",
  ),
};

export function csvRow(cells: Cell[]): string {
  const asText = (cell: Cell): Cell =>
    typeof cell === "string"
      ? cut(cell, MAX_CELL_CHARS).split("\r\n").map(reveal).join("\r\n").replace(FORMULA_START, "$1'")
      : cell;
  return stringify([cells.map(asText)], { record_delimiter: "windows", quoted_match: "\n", cast: { boolean: String } });
}

export async function* csvExport(selection: Selection): AsyncGenerator<string> {
  yield BYTE_ORDER_MARK + csvRow(Object.keys(COLUMNS));
  for await (const { id } of summariesOf(selection)) {
    await yieldToOthers();
    const execution = await selection.store.executions.get(id);
    if (execution) yield csvRow(Object.values(COLUMNS).map((cell) => cell(execution)));
  }
}
