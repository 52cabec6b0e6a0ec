import type { ExportedExecution } from "../contract";
import { readExported, summariesOf, type Selection } from "./selection";

/** Legal in a JSON string, but some readers of lines end one there. */
const LINE_SEPARATORS = /[\u0085\u2028\u2029]/g;

async function* executionsOf(selection: Selection): AsyncGenerator<ExportedExecution> {
  for await (const { id } of summariesOf(selection)) {
    const execution = await readExported(selection.store, id);
    if (execution) yield execution;
  }
}

export async function* jsonlExport(selection: Selection): AsyncGenerator<string> {
  const escape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  for await (const execution of selection.signer.signAll(executionsOf(selection))) {
    yield `${JSON.stringify(execution).replace(LINE_SEPARATORS, escape)}\n`;
  }
}
