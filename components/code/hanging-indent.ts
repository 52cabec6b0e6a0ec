import { countColumn, RangeSetBuilder, type Extension } from "@codemirror/state";
import { Decoration, EditorView, type DecorationSet } from "@codemirror/view";

/** A wrapped line goes on this much further in than it began, so that it cannot pass for a new one. */
const HANG = 2;

function indents({ state, viewport }: EditorView): DecorationSet {
  const marks = new RangeSetBuilder<Decoration>();
  for (let at = viewport.from; at <= viewport.to;) {
    const { from, to, text } = state.doc.lineAt(at);
    const width = `min(${countColumn(text.slice(0, text.length - text.trimStart().length), state.tabSize) + HANG}ch, 45vw)`;
    const style = `margin-left: ${width}; text-indent: calc(-1 * ${width})`;
    marks.add(from, from, Decoration.line({ attributes: { style } }));
    at = to + 1;
  }
  return marks.finish();
}

/** In Python the indent is the meaning, and a line that wraps to the margin would seem to have left its block. */
export const hangingIndent: Extension = EditorView.decorations.of(indents);
