import Anser from "anser";

export interface Span {
  text: string;
  /** "r, g, b". Backgrounds, concealment and the like are dropped: they could hide text from a reviewer. */
  color: string | null;
  bold: boolean;
  italic: boolean;
  underline: boolean;
}

const STYLE = /\x1b\[[\d;]{0,64}m/g;
const CURSOR_MOVE = /\x1b\[\??[\d;]{0,16}[A-HJKhl]/g;
/** Control characters but tab, newline and the start of a style; and those that reorder text. */
const UNPRINTABLE = /\x1b(?!\[[\d;]{0,64}m)|[\0-\x08\x0b-\x1a\x1c-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const CONTROL_PICTURES = 0x2400;
const KEPT_STYLE_CHARS = 256;

function visible(character: string): string {
  const code = character.charCodeAt(0);
  if (code < 0x20) return String.fromCharCode(CONTROL_PICTURES + code);
  return `<U+${code.toString(16).toUpperCase().padStart(4, "0")}>`;
}

/** The style codes still in force after `text`. The latest few stand for them all. */
export function stylesAfter(styles: string, text: string): string {
  if (!text.includes("\x1b")) return styles;
  const codes = styles + (text.match(STYLE)?.join("") ?? "");
  return codes.slice(codes.indexOf("\x1b", codes.length - KEPT_STYLE_CHARS));
}

/** A program's text as coloured spans. Nothing is overwritten: a carriage return starts a new line. */
export function toSpans(text: string): Span[] {
  const printable = text.replace(/\r\n?/g, "\n").replace(CURSOR_MOVE, "").replace(UNPRINTABLE, visible);
  return Anser.ansiToJson(printable, { remove_empty: true }).map(({ content, fg, decorations }) => ({
    text: content,
    color: fg,
    bold: decorations.includes("bold"),
    italic: decorations.includes("italic"),
    underline: decorations.includes("underline"),
  }));
}
