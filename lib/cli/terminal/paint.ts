import { styleText } from "node:util";
import type { Assurance, Verdict } from "../../contract";

export type Style = "bold" | "dim" | "green" | "red" | "yellow";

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

export function verdictStyle({ status, flagged, everNotEnforced }: Verdict): Style {
  if (flagged || everNotEnforced) return "red";
  return status === "enforced" ? "green" : status === "unverified" ? "yellow" : "dim";
}
