import type { Fix } from "../../contract";
import { defused } from "./defused";
import { indent, paragraphs } from "./lines";
import { paint } from "./paint";

export function fixLines(fix: Fix | null, stream: NodeJS.WriteStream = process.stdout): string[] {
  if (!fix) return [];
  const { summary, commands, warning } = defused(fix);
  return paragraphs([
    [`Fix: ${summary}`],
    indent(indent(commands.map((command) => paint("cyan", command, stream)))),
    warning ? [paint("yellow", warning, stream)] : [],
  ]);
}
