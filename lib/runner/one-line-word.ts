import { shellQuote } from "../contract";

/** One word for the holder or the launcher, which read a request as one line and keep a newline in a variable. */
export function oneLineWord(text: string): string {
  return shellQuote(text).replaceAll("\n", `'"$_newline"'`);
}
