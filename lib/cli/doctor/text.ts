import { styleText } from "node:util";
import type { Fix } from "../../contract";

export type Paint = (style: "bold" | "dim" | "green" | "red" | "yellow" | "cyan", text: string) => string;

export function painter(colour: boolean): Paint {
  return (style, text) => (colour ? styleText(style, text, { validateStream: false }) : text);
}

/** A copy with no control character in any string. An engine's words, and so a remote host's, must not drive the terminal. */
export function defused<T>(data: T): T {
  return JSON.parse(JSON.stringify(data), (_key, value: unknown) =>
    typeof value === "string" ? value.replace(/\p{Cc}+/gu, " ") : value,
  ) as T;
}

export const indent = (lines: string[]): string[] => lines.map((line) => line && `  ${line}`);
export const paragraphs = (groups: string[][]): string[] =>
  groups.filter((group) => group.length > 0).flatMap((group, index) => (index === 0 ? group : ["", ...group]));

export function fixLines(fix: Fix | null, paint: Paint): string[] {
  if (!fix) return [];
  const commands = indent(indent(fix.commands.map((command) => paint("cyan", command))));
  return paragraphs([[`Fix: ${fix.summary}`], commands, fix.warning ? [paint("yellow", fix.warning)] : []]);
}
