import type { ExecutionEvent } from "@/lib/contract";

const LINES = { least: 4, most: 15 };
const [LINE_PX, PADDING_PX, COLUMNS] = [20, 24, 60];

function linesOf(text: string): number {
  const lines = text.slice(0, LINES.most * COLUMNS).split("\n");
  return lines.reduce((sum, line) => sum + Math.floor(line.length / COLUMNS) + 1, 0);
}

/** A height in pixels that suits all of the output, and any code beside it, so that a replay never moves the page. */
export function paneHeight(events: readonly ExecutionEvent[], code = ""): number {
  const first = events.filter((event) => event.type === "output").slice(0, LINES.most * COLUMNS);
  const output = first.map(({ data }) => data.text.slice(0, LINES.most * COLUMNS)).join("");
  // One line more is for the note under the output.
  const lines = Math.max(LINES.least, linesOf(output) + 1, linesOf(code));
  return Math.min(LINES.most, lines) * LINE_PX + PADDING_PX;
}
