/** One word for a POSIX shell, whatever it holds. */
export function shellQuote(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Arguments as they would be typed into sh. */
export function commandLine(command: readonly string[]): string {
  return command.map(shellQuote).join(" ");
}
