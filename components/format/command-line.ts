/** Arguments as they would be typed into sh. */
export function commandLine(command: readonly string[]): string {
  return command.map((word) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}
