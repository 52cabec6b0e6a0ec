import { styleText } from "node:util";
import { everFailed, type Assurance, type Verdict } from "../../contract";

export type Style = "bold" | "dim" | "green" | "red" | "yellow" | "cyan";

/** Colour only for a terminal, and not under NO_COLOR. */
export function paint(style: Style | undefined, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return style && stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

export const ASSURANCE_STYLES: Partial<Record<Assurance, Style>> = {
  held: "green",
  flagged: "red",
  waived: "red",
  unverified: "yellow",
};

export function verdictStyle(verdict: Verdict): Style {
  if (everFailed(verdict)) return "red";
  return verdict.status === "enforced" ? "green" : verdict.status === "unverified" ? "yellow" : "dim";
}
