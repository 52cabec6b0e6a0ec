import { javascript } from "@codemirror/lang-javascript";
import { python } from "@codemirror/lang-python";
import { HighlightStyle, indentUnit, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { shell } from "@codemirror/legacy-modes/mode/shell";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import ReactCodeMirror from "@uiw/react-codemirror";
import { useCallback, useMemo, useState, type ReactNode } from "react";
import type { Language } from "@/lib/contract";
import { hangingIndent } from "./hanging-indent";

export interface CodeProps {
  value: string;
  /** Null is plain text. */
  language: Language | null;
  autoFocus?: boolean;
  /** Without it the code is read-only. */
  onChange?: (value: string) => void;
}

const GRAMMARS: Record<Language, Extension> = {
  python: [python(), indentUnit.of("    ")],
  node: javascript(),
  shell: StreamLanguage.define(shell),
};

const panel = { backgroundColor: "var(--color-card)", color: "var(--color-ink)", borderColor: "var(--color-line)" };
const THEME = [
  EditorView.theme({
    "&": { height: "100%", fontSize: "13px" },
    "&.cm-focused": { outline: "none" },
    "&.cm-focused .cm-gutters": { boxShadow: "inset 2px 0 var(--color-accent)" },
    ".cm-scroller": { fontFamily: "var(--font-mono)", lineHeight: "20px" },
    ".cm-content": { padding: "12px 0", caretColor: "var(--color-ink)" },
    ".cm-gutters": { ...panel, color: "var(--color-muted)", border: "none" },
    ".cm-lineNumbers .cm-gutterElement": { minWidth: "40px", padding: "0 10px 0 8px" },
    ".cm-panels, .cm-tooltip": panel,
    ".cm-specialChar": { color: "var(--color-warn)" },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.keyword, color: "light-dark(#7443d6, #bda6fa)" },
      { tag: [tags.string, tags.regexp], color: "var(--color-good)" },
      { tag: [tags.number, tags.bool, tags.null, tags.atom], color: "var(--color-warn)" },
      { tag: [tags.function(tags.variableName), tags.standard(tags.variableName)], color: "var(--color-accent)" },
      { tag: tags.comment, color: "var(--color-muted)" },
    ]),
  ),
  // Wrapped, so that nothing can hide from a reviewer beyond the right edge.
  EditorView.lineWrapping,
  hangingIndent,
];

const SETUP = {
  autocompletion: false,
  drawSelection: false,
  allowMultipleSelections: false,
  foldGutter: false,
  highlightActiveLine: false,
  highlightActiveLineGutter: false,
  highlightSelectionMatches: false,
  syntaxHighlighting: false,
};

export function CodeMirror({ value, language, autoFocus, onChange }: CodeProps): ReactNode {
  const extensions = useMemo(
    () => [
      language ? GRAMMARS[language] : [],
      EditorView.contentAttributes.of({ "aria-label": "Code", tabindex: "0" }),
    ],
    [language],
  );
  // The editor puts off a new value while someone types, and can then show code that is no longer the draft's.
  const [shown, setShown] = useState({ value, editor: 0 });
  if (value !== shown.value) setShown({ value, editor: shown.editor + 1 });
  const onEdit = useCallback(
    (typed: string) => {
      setShown(({ editor }) => ({ value: typed, editor }));
      onChange?.(typed);
    },
    [onChange],
  );
  return (
    <ReactCodeMirror
      key={shown.editor}
      className="h-full"
      value={value}
      onChange={onEdit}
      autoFocus={autoFocus}
      editable={!!onChange}
      readOnly={!onChange}
      indentWithTab={!!onChange}
      theme={THEME}
      basicSetup={SETUP}
      extensions={extensions}
    />
  );
}
