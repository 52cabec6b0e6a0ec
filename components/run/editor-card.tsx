import clsx from "clsx";
import { Play } from "lucide-react";
import { useCallback, type ReactNode } from "react";
import { Code } from "@/components/code/code";
import { Button } from "@/components/controls/button";
import { Card } from "@/components/controls/card";
import { Segmented } from "@/components/controls/segmented";
import { LANGUAGES } from "@/components/format/execution-name";
import { isUntyped, type Draft } from "./draft";
import { STARTERS } from "./examples";
import { ExamplesButton } from "./examples-button";
import { useKeepInView } from "./use-keep-in-view";

const MODES = { program: "Program", repl: "REPL" };

interface EditorCardProps {
  draft: Draft;
  running: boolean;
  /** Files are being dragged over the form. */
  dropping: boolean;
  /** The editor has just been emptied for the next step. */
  takeFocus: boolean;
  onChange: (changes: Partial<Draft>) => void;
  onReplace: (draft: Draft) => void;
  onRun: () => void;
  /** Goes under the editor. */
  children: ReactNode;
}

export function EditorCard(props: EditorCardProps): ReactNode {
  const { draft, running, dropping, takeFocus, onChange, onReplace, onRun, children } = props;
  const changeCode = useCallback((code: string) => onChange({ code }), [onChange]);
  const isRepl = draft.mode === "repl";
  const card = useKeepInView(isRepl);
  return (
    <div ref={card} className="scroll-my-4">
      <Card className={clsx(dropping && "outline-2 outline-accent outline-dashed")}>
        <div className="flex flex-wrap items-center gap-2 border-b p-2">
          <Segmented
            label="Language"
            options={LANGUAGES}
            value={draft.language}
            onChange={(language) => onChange({ language, ...(isUntyped(draft.code) && { code: STARTERS[language] }) })}
          />
          <ExamplesButton onChoose={(example) => onReplace({ ...draft, ...example })} />
          <Segmented label="Run as" options={MODES} value={draft.mode} onChange={(mode) => onChange({ mode })} />
          <Button variant="primary" icon={Play} busy={running} className="ml-auto w-20 max-sm:flex-1" onClick={onRun}>
            Run
          </Button>
        </div>
        <div className={clsx("min-h-24 resize-y overflow-hidden", isRepl ? "h-36" : "h-80")}>
          <Code value={draft.code} language={draft.language} autoFocus={takeFocus} onChange={changeCode} />
        </div>
        {children}
      </Card>
    </div>
  );
}
