import { revealLine } from "../../reports/reveal";
import { paint, type Style } from "./paint";

export type Cell = string | null | { text: string; style: Style | undefined };

const CELL_CHARS = 1000;
const SHORTEST_LAST = 24;

/** A line a row, whatever the cells hold. In a terminal the last column is cut to fit, and in a pipe it is whole. */
export function printTable(heads: string[], rows: Cell[][]): void {
  const table = [heads.map((text): Cell => ({ text, style: "dim" })), ...rows].map((row) =>
    row.map((cell) => {
      const { text, style } =
        cell !== null && typeof cell === "object" ? cell : { text: cell ?? "-", style: undefined };
      return { text: revealLine(text, CELL_CHARS), style };
    }),
  );
  const widths = heads
    .slice(0, -1)
    .map((_head, column) => table.reduce((widest, row) => Math.max(widest, row[column]?.text.length ?? 0), 0) + 2);
  const columns = process.stdout.columns || Infinity;
  const room = Math.max(SHORTEST_LAST, columns - widths.reduce((sum, width) => sum + width, 0));
  for (const row of table) {
    const cells = row.map(({ text, style }, column) => {
      const width = widths[column];
      if (width !== undefined) return paint(style, text) + " ".repeat(width - text.length);
      return paint(style, text.length > room ? revealLine(text, room - 1) : text);
    });
    console.log(cells.join("").trimEnd());
  }
}
