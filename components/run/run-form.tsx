import { useQueryState } from "nuqs";
import { useCallback, useEffect, useState, type DragEvent, type KeyboardEvent, type ReactNode } from "react";
import { ActionError, bringIntoView } from "@/components/controls/action-error";
import { ErrorNotice, Notice } from "@/components/controls/notice";
import { api } from "@/components/data/api";
import { useSession } from "@/components/data/session";
import { useAction, wentUnanswered } from "@/components/data/use-action";
import { useReplay } from "@/components/data/use-replay";
import { UnreachableNotice } from "@/components/host/unreachable-notice";
import { ReplCells } from "@/components/repl/repl-cells";
import type { Allowance, EngineView, ExecutionRequest } from "@/lib/contract";
import { withFiles } from "./attachments";
import { REPL_NAME, toRequest, withLacking, type Draft } from "./draft";
import { DraftNotices } from "./draft-notices";
import { EditorCard } from "./editor-card";
import { shelveFiles } from "./file-shelf";
import { FileStrip } from "./file-strip";
import { labelOf, problemIn, problemsOfRefusal, type Problems } from "./problems";
import { RunResult } from "./run-result";
import { RunSettings } from "./run-settings";
import { saveDesk, withDraft, type Desk } from "./saved-draft";
import { RUN_PARAMS } from "./search-params";

interface RunFormProps {
  initial: Desk;
  allowance: Allowance;
  engines: EngineView[];
}

const MOST_CELLS = 50;

/** A token may be kept to profiles that leave out the default. */
function allowedProfile(wanted: string, { profiles }: Allowance): string {
  const names = profiles.map(({ name }) => name);
  return [wanted, "strict"].find((name) => names.includes(name)) ?? names[0] ?? "";
}

function ProblemList({ problems }: { problems: Problems }): ReactNode {
  return (
    <div ref={bringIntoView} className="scroll-my-4">
      <Notice tone="warn" role="alert" title="Nothing was run">
        {Object.entries(problems).map(([field, message]) => (
          <p key={field}>
            <span className="font-medium">{labelOf(field)}:</span> {message}
          </p>
        ))}
      </Notice>
    </div>
  );
}

export function RunForm({ initial, allowance, engines }: RunFormProps): ReactNode {
  const owner = useSession().caller.name;
  const [desk, setDesk] = useState(initial);
  useEffect(() => saveDesk(owner, desk), [owner, desk]);
  const draft = { ...desk.draft, profile: allowedProfile(desk.draft.profile, allowance) };
  const change = useCallback(
    (changes: Partial<Draft>) => setDesk((before) => ({ ...before, draft: { ...before.draft, ...changes } })),
    [],
  );
  const attach = useAction(
    (files: File[]) => withFiles(draft.files, files),
    (files) => change({ files }),
  );

  const id = desk.executionId;
  const [, setInUrl] = useQueryState("execution", RUN_PARAMS.execution);
  useEffect(() => void setInUrl(id), [id, setInUrl]);
  const { replay, error } = useReplay(id);
  const [sentCode, setSentCode] = useState<string>();
  const start = useAction(
    (request: ExecutionRequest, idempotencyKey) => api.run(request, { idempotencyKey }),
    ({ id: executionId }, { repl, code }) => {
      void shelveFiles(owner, executionId, draft.files);
      if (repl) setSentCode(code);
      setDesk(({ cells, ...before }) => ({
        ...before,
        executionId,
        cells: repl ? [...cells, executionId].slice(-MOST_CELLS) : cells,
      }));
    },
  );
  const running = start.pending || (id !== null && !error && replay?.execution.state !== "finished");

  const isRepl = draft.mode === "repl";
  // The editor is emptied only once a step has begun, so that one which is refused can be sent again.
  if (sentCode !== undefined && replay?.execution.startedAt) {
    setSentCode(undefined);
    if (draft.code === sentCode) change({ code: "", files: [] });
  }
  const neverRan = replay?.execution.state === "finished" && replay.execution.startedAt === null;

  const [typos, setTypos] = useState<{ problems: Problems; attempt: number }>({ problems: {}, attempt: 0 });
  const run = (toRun: Draft): void => {
    if (running || attach.pending || (isRepl && toRun.code.trim() === "")) return;
    setSentCode(undefined);
    const result = toRequest(toRun);
    setTypos({ problems: "problems" in result ? result.problems : {}, attempt: typos.attempt + 1 });
    setDesk({ ...desk, draft: withLacking(desk.draft), executionId: null });
    if ("request" in result) start.run(result.request);
    else start.reset();
  };
  const problems = {
    ...typos.problems,
    ...problemIn(start.error?.message ?? ""),
    ...(replay && problemsOfRefusal(replay.execution)),
  };
  const atFault = Object.keys(problems).length > 0;

  const onKey = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    // The editor would insert a line.
    event.preventDefault();
    event.stopPropagation();
    run(draft);
  };
  const [dropping, setDropping] = useState(false);
  const onDrag = (event: DragEvent): void => {
    if (!event.dataTransfer.types.includes("Files")) return;
    // The editor would insert the file's text, and the browser would leave the page for it.
    event.preventDefault();
    event.stopPropagation();
    setDropping(event.type === "dragover");
    if (event.type === "drop") attach.run([...event.dataTransfer.files]);
  };
  const engine = engines.find(({ name, isDefault }) => (draft.engine ? name === draft.engine : isDefault));
  return (
    <div
      onKeyDownCapture={onKey}
      onDragOverCapture={onDrag}
      onDragLeaveCapture={onDrag}
      onDropCapture={onDrag}
      className="grid items-start gap-4 lg:grid-cols-[minmax(0,1fr)_20rem]"
    >
      <div className="flex min-w-0 flex-col gap-4">
        {engine && !engine.reachable && <UnreachableNotice engine={engine} />}
        <DraftNotices desk={desk} onChange={setDesk} />
        {isRepl && (
          <ReplCells
            name={REPL_NAME}
            ids={desk.cells}
            onEnded={() => setDesk((before) => ({ ...before, cells: [], executionId: null }))}
          />
        )}
        <EditorCard
          draft={draft}
          running={running}
          dropping={dropping}
          takeFocus={isRepl && start.done && draft.code === ""}
          onChange={change}
          onReplace={(next) => setDesk(withDraft(desk, next))}
          onRun={() => run(draft)}
        >
          <FileStrip
            files={draft.files}
            busy={attach.pending}
            onAttach={attach.run}
            onChange={(files) => change({ files })}
          />
        </EditorCard>
        <ActionError title="No file was attached" action={attach} />
        {atFault ? (
          <ProblemList key={typos.attempt} problems={problems} />
        ) : (
          <ActionError title="Nothing was run" action={start}>
            {wentUnanswered(start.error) && <p>Press Run again to find out. The same request is never run twice.</p>}
          </ActionError>
        )}
        <ErrorNotice title="The result cannot be shown" error={error} />
        {atFault || start.error || (isRepl && !neverRan) ? null : replay ? (
          <RunResult
            key={id}
            replay={replay}
            waivable={allowance.waive}
            onWaive={(allowUnenforced) => run({ ...draft, allowUnenforced })}
          />
        ) : (
          <p className="rounded-xl border border-dashed border-edge px-6 py-12 text-center text-muted">
            {running
              ? "Starting…"
              : "Press Run. The sandbox's limits are checked against the kernel first, and the output streams here."}
          </p>
        )}
      </div>
      <RunSettings draft={draft} problems={problems} allowance={allowance} engines={engines} onChange={change} />
    </div>
  );
}
