import { useState, type DOMAttributes } from "react";
import { inHeldOrder, type Line } from "./lines";

interface HeldOrder<Row> {
  lines: Line<Row>[];
  /** The lines would be in another order if they were let go. */
  paused: boolean;
  /** For the element around the rows. */
  handlers: DOMAttributes<HTMLElement>;
}

/** Keeps the lines in their places while a mouse or the keyboard's focus is among them, until `view` changes. */
export function useHeldOrder<Row>(latest: Line<Row>[], view: string, holdBack: boolean): HeldOrder<Row> {
  const [pointed, setPointed] = useState(false);
  const [focused, setFocused] = useState(false);
  const [held, setHeld] = useState<{ view: string; lines: Line<Row>[] } | null>(null);
  const holding = pointed || focused;
  if (holding ? held?.view !== view : held) setHeld(holding ? { view, lines: latest } : null);

  const lines = holding && held?.view === view ? inHeldOrder(held.lines, latest, holdBack) : latest;
  return {
    lines,
    paused: lines.length !== latest.length || lines.some(({ key }, index) => key !== latest[index]?.key),
    handlers: {
      onPointerMove: ({ pointerType }) => setPointed(pointerType !== "touch"),
      onPointerLeave: () => setPointed(false),
      onFocus: ({ target }) => setFocused(target.matches(":focus-visible")),
      onBlur: () => setFocused(false),
    },
  };
}
