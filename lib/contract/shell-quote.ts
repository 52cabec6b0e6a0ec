import { plural } from "./format";

/** One word for a POSIX shell, whatever it holds. */
export function shellQuote(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** What stands in an observed container's command for the arguments that were left out. */
export const argumentsNotStored = (count: number): string => `(${plural(count, "argument")} not stored)`;

/** What stands for the value of an observed container's label that was left out. */
export const VALUE_NOT_STORED = "(not stored)";

/** Arguments as they would be typed into sh. */
export function commandLine(command: readonly string[]): string {
  const [program = "", note = ""] = command;
  const isNote = command.length === 2 && note === argumentsNotStored(parseInt(note.slice(1).replaceAll(",", "")));
  return isNote ? `${shellQuote(program)} ${note}` : command.map(shellQuote).join(" ");
}
