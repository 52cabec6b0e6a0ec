import { useMutation } from "@tanstack/react-query";
import { Play, Square } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { useCallback, useEffect, useState, type KeyboardEvent, type ReactNode } from "react";
import { Code } from "@/components/code/code";
import { Button } from "@/components/controls/button";
import { Card } from "@/components/controls/card";
import { Select } from "@/components/controls/field";
import { ErrorNotice, Notice } from "@/components/controls/notice";
import { Segmented } from "@/components/controls/segmented";
import { api } from "@/components/data/api";
import { setUrlParams } from "@/components/data/url-params";
import { useReplay } from "@/components/data/use-replay";
import { LANGUAGES } from "@/components/format/execution-name";
import { UnreachableNotice } from "@/components/host/unreachable-notice";
import type { Allowance, EngineView, ExecutionRequest, Language } from "@/lib/contract";
import { toRequest, type Draft, type Problems } from "./draft";
import { EXAMPLES, STARTERS } from "./examples";
import { RunResult } from "./run-result";
import { RunSettings } from "./run-settings";
import { saveDraft } from "./saved-draft";

interface RunFormProps {
  initial: Draft;
  allowance: Allowance;
  engines: EngineView[];
}

/** Code that nobody typed gives way to the new language's starter. */
function inLanguage({ code }: Draft, language: Language): Partial<Draft> {
  const ours = ["", ...Object.values(STARTERS), ...Object.values(EXAMPLES).map((example) => example.code)];
  return { language, code: ours.includes(code) ? STARTERS[language] : code };
}

/** A token may be kept to profiles that leave out the default. */
function allowedProfile(wanted: string, { profiles }: Allowance): string {
  const names = profiles.map(({ name }) => name);
  return [wanted, "strict"].find((name) => names.includes(name)) ?? names[0] ?? "";
}

export function RunForm({ initial, allowance, engines }: RunFormProps): ReactNode {
  const [draft, setDraft] = useState(() => ({ ...initial, profile: allowedProfile(initial.profile, allowance) }));
  const [problems, setProblems] = useState<Problems>({});
  const change = useCallback((changes: Partial<Draft>) => setDraft((before) => ({ ...before, ...changes })), []);
  const changeCode = useCallback((code: string) => change({ code }), [change]);
  useEffect(() => saveDraft(draft), [draft]);

  const inUrl = useSearchParams().get("execution");
  const start = useMutation({
    mutationFn: (request: ExecutionRequest) => api.run(request),
    onSuccess: ({ id }) => setUrlParams({ execution: id, from: null }),
  });
  const id = start.isIdle ? inUrl : (start.data?.id ?? null);
  const { replay, error } = useReplay(id);
  const kill = useMutation({ mutationFn: (running: string) => api.killExecution(running) });
  const running = id !== null && !error && (replay ? replay.execution.state !== "finished" : start.isSuccess);

  const run = (toRun: Draft): void => {
    if (running || start.isPending) return;
    const result = toRequest(toRun);
    setProblems("problems" in result ? result.problems : {});
    kill.reset();
    if ("request" in result) start.mutate(result.request);
  };
  const onKey = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    // The editor would insert a line.
    event.preventDefault();
    event.stopPropagation();
    run(draft);
  };
  const engine = engines.find(({ name, isDefault }) => (draft.engine ? name === draft.engine : isDefault));
  const [problem] = Object.entries(problems);
  return (
    <div onKeyDownCapture={onKey} className="grid items-start gap-4 lg:grid-cols-[minmax(0,1fr)_20rem]">
      <div className="flex min-w-0 flex-col gap-4">
        {engine && !engine.reachable && <UnreachableNotice engine={engine} />}
        <Card>
          <div className="flex flex-wrap items-center gap-2 border-b p-2">
            <Segmented
              label="Language"
              options={LANGUAGES}
              value={draft.language}
              onChange={(language) => change(inLanguage(draft, language))}
            />
            <Select
              aria-label="Examples"
              value=""
              onChange={({ target }) => change(EXAMPLES[target.value] ?? {})}
              className="w-32 max-sm:flex-1"
            >
              <option value="" disabled>
                Examples
              </option>
              {Object.keys(EXAMPLES).map((name) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
            <span className="ml-auto px-1 text-xs text-muted max-md:hidden">
              Ctrl+Enter runs. Esc, then Tab, leaves the editor.
            </span>
            <div className="max-md:ml-auto max-sm:w-full *:w-full sm:w-20">
              {running ? (
                <Button icon={Square} busy={kill.isPending} onClick={() => kill.mutate(id)}>
                  Kill
                </Button>
              ) : (
                <Button variant="primary" icon={Play} busy={start.isPending} onClick={() => run(draft)}>
                  Run
                </Button>
              )}
            </div>
          </div>
          <div className="h-80 min-h-32 resize-y overflow-hidden">
            <Code value={draft.code} language={draft.language} onChange={changeCode} />
          </div>
        </Card>
        {problem && (
          <Notice tone="warn" role="alert" title="Nothing was run">
            <p>{problem.join(": ")}</p>
          </Notice>
        )}
        <ErrorNotice title="Nothing was run" error={problem ? null : start.error} />
        <ErrorNotice title="It was not killed" error={kill.error} />
        <ErrorNotice title="The result cannot be shown" error={error} />
        {replay ? (
          <RunResult
            key={id}
            replay={replay}
            waivable={allowance.waive}
            onWaive={(allowUnenforced) => run({ ...draft, allowUnenforced })}
          />
        ) : (
          <p className="rounded-xl border border-dashed border-edge px-6 py-12 text-center text-muted">
            {(id !== null && !error) || start.isPending
              ? "Starting…"
              : "Press Run. The sandbox's limits are checked against the kernel first, and the output streams here."}
          </p>
        )}
      </div>
      <RunSettings draft={draft} problems={problems} allowance={allowance} engines={engines} onChange={change} />
    </div>
  );
}
