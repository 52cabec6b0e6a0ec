import type { OutputData } from "@/lib/contract";
import { stylesAfter } from "./spans";

/** A stretch of one stream that is small enough to draw at once. */
export interface Block {
  stream: OutputData["stream"];
  text: string;
  lines: number;
  /** The escape codes that earlier blocks of its stream left in force. */
  styles: string;
}

const BLOCK_LINES = 64;
const BLOCK_CHARS = 4096;
const LONGEST_ESCAPE = 70;

/** Where a block that starts at `from` ends: after a line if it can, and never inside a character or an escape code. */
function cut(text: string, from: number): { end: number; lines: number } {
  const window = text.slice(from, from + BLOCK_CHARS);
  let [length, lines] = [0, 0];
  for (let next = window.indexOf("\n"); next >= 0 && lines < BLOCK_LINES; next = window.indexOf("\n", length)) {
    [length, lines] = [next + 1, lines + 1];
  }
  const isLast = from + window.length === text.length && lines < BLOCK_LINES;
  if (isLast) return { end: text.length, lines: lines + (length < window.length ? 1 : 0) };
  if (lines > 0) return { end: from + length, lines };
  const escape = window.lastIndexOf("\x1b");
  if (escape > window.length - LONGEST_ESCAPE) return { end: from + escape, lines: 1 };
  return { end: from + window.replace(/[\ud800-\udbff]$/, "").length, lines: 1 };
}

export function toBlocks(chunks: readonly OutputData[]): Block[] {
  const runs: Pick<Block, "stream" | "text">[] = [];
  for (const { stream, text } of chunks) {
    const last = runs.at(-1);
    if (last?.stream === stream) last.text += text;
    else runs.push({ stream, text });
  }
  const styles = { stdout: "", stderr: "" };
  const blocks: Block[] = [];
  for (const { stream, text: whole } of runs) {
    for (let from = 0; from < whole.length;) {
      const { end, lines } = cut(whole, from);
      const text = whole.slice(from, end);
      blocks.push({ stream, text, lines, styles: styles[stream] });
      styles[stream] = stylesAfter(styles[stream], text);
      from = end;
    }
  }
  return blocks;
}
