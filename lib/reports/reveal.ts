/** Controls, and the invisible characters with which code can read as one thing and run as another. */
const HIDDEN = /[^\P{Cc}\t\n]|[\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

/** Text with its hidden characters spelled out, so that it is safe on a page, in a cell and in a terminal. */
export function reveal(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(HIDDEN, (char) => {
    const code = char.codePointAt(0) ?? 0;
    return `<U+${code.toString(16).toUpperCase().padStart(4, "0")}>`;
  });
}

/** No longer than `maxChars` and an ellipsis, and never half of a character. */
export function cut(text: string, maxChars: number): string {
  return text.length > maxChars ? `${text.slice(0, maxChars).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

/** Revealed, cut and on one line. */
export function revealLine(text: string, maxChars: number): string {
  return reveal(cut(text, maxChars)).replaceAll("\n", "\\n").replaceAll("\t", "\\t");
}
