import { type Focus, type Trace } from "../../contract";
import { captionOf, failuresOf, figureOf, heldIn, settingOf } from "../../present/comparison";
import { paint } from "../terminal/paint";

const COLUMN = 36;
const FONT = [
  "█▀█ ▀█  ▀▀█ ▀▀█ █ █ █▀▀ █▀▀ ▀▀█ █▀█ █▀█     ▀ █",
  "█ █  █  █▀▀  ▀█ ▀▀█ ▀▀█ █▀█   █ █▀█ ▀▀█     ▄▀ ",
  "▀▀▀ ▀▀▀ ▀▀▀ ▀▀▀   ▀ ▀▀▀ ▀▀▀   ▀ ▀▀▀ ▀▀▀  ▀  ▀ ▀",
];
const GLYPHS = "0123456789.%";

/** Three rows. A unit stays as text, at the foot. */
function enlarge(figure: string): string[] {
  const number = /^[\d.%]*/.exec(figure)?.[0] ?? "";
  return FONT.map((row, index) => {
    const glyphs = [...number].map((char) => row.slice(4 * GLYPHS.indexOf(char)).slice(0, 3));
    return glyphs.join(" ") + (index === FONT.length - 1 ? figure.slice(number.length) : "");
  });
}

/** Both sides' numbers, large, and under them the same in words for a screen reader or a log. */
export function largeFigures(focus: Focus, control: Trace, limited: Trace): string[] {
  const [before = "", after = ""] = [control, limited].map((trace) => figureOf(focus, trace) ?? "no data");
  const style =
    failuresOf(focus, limited.execution).length > 0 ? "red" : heldIn(focus, limited.execution) ? "green" : "yellow";
  const right = enlarge(after);
  return [
    settingOf(focus, control.execution).padEnd(COLUMN) + settingOf(focus, limited.execution),
    ...enlarge(before).map((left, row) => left.padEnd(COLUMN) + paint(style, right[row]?.trimEnd() ?? "")),
    `${paint("bold", `${before} → ${after}`)} ${captionOf(focus, after)}`,
  ];
}
