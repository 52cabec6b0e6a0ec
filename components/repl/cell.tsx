import clsx from "clsx";
import { ArrowRight } from "lucide-react";
import { memo, useMemo, type ReactNode } from "react";
import { Code } from "@/components/code/code";
import { ActionError } from "@/components/controls/action-error";
import { ButtonLink } from "@/components/controls/button";
import { ErrorNotice } from "@/components/controls/notice";
import { api } from "@/components/data/api";
import { fileLink } from "@/components/data/sign-in";
import { useAction } from "@/components/data/use-action";
import { useReplay, type ReplayData } from "@/components/data/use-replay";
import { KillButton } from "@/components/execution/kill-button";
import { executionHref } from "@/components/format/execution-name";
import { toBlocks } from "@/components/output/blocks";
import { OutputText } from "@/components/output/output-text";
import { OutcomeBadge } from "@/components/verdicts/outcome-badge";
import { AssuranceBadge } from "@/components/verdicts/status-badge";
import { formatBytes, formatDuration, workspaceNote, type Execution } from "@/lib/contract";
import { ResultView } from "./result-view";

const SHOWN_FILES = 8;

/** All that a reader must be told in words. After an ordinary exit, the badges say it. */
function notesOf(execution: Execution): string[] {
  const { state, outcome, summary, repl, egress, workspaceStatus, workspaceNotSaved, artifactsOmitted } = execution;
  const isUnusual = outcome !== "exited" || repl?.lostBecause || egress.some(({ allowed }) => !allowed);
  const notes = [
    state === "finished" && isUnusual && summary,
    workspaceStatus === "expired" && workspaceNote(workspaceStatus),
    workspaceNotSaved?.message,
    artifactsOmitted?.message,
  ];
  return notes.filter((note) => typeof note === "string");
}

function Outputs({ replay: { execution, events } }: { replay: ReplayData }): ReactNode {
  const blocks = useMemo(() => toBlocks(events.flatMap(({ type, data }) => (type === "output" ? data : []))), [events]);
  const { id, artifacts } = execution;
  return (
    <>
      {blocks.length > 0 && (
        <div className="grid max-h-80 grid-rows-[minmax(0,1fr)] border-t">
          <OutputText blocks={blocks} />
        </div>
      )}
      <div className="space-y-3 border-t px-4 py-3 empty:hidden">
        {events.map(({ seq, type, data }) => type === "result" && <ResultView key={seq} bundle={data.bundle} />)}
        {artifacts.length > 0 && (
          <p className="flex flex-wrap gap-x-3 text-xs text-muted">
            Wrote
            {artifacts.slice(0, SHOWN_FILES).map(({ path }) => (
              <a key={path} href={fileLink(api.artifactUrl(id, path))} download className="link break-all">
                {path}
              </a>
            ))}
            {artifacts.length > SHOWN_FILES && `and ${artifacts.length - SHOWN_FILES} more`}
          </p>
        )}
        {notesOf(execution).map((note) => (
          <p key={note} className={clsx("wrap-anywhere", execution.repl?.lostBecause ? "text-warn" : "text-muted")}>
            {note}
          </p>
        ))}
      </div>
    </>
  );
}

/** One step of a REPL, live or finished: its code, and then all that it gave. */
export const Cell = memo(function Cell({ id, killable }: { id: string; killable?: boolean }): ReactNode {
  const { replay, error } = useReplay(id);
  const kill = useAction(() => api.killExecution(id));
  if (error) return <ErrorNotice title="This step cannot be shown" error={error} />;
  if (!replay) return <div aria-busy className="h-24 rounded-xl border bg-card" />;
  const { execution } = replay;
  const { repl, request, usage, state } = execution;
  const title = repl?.step ? `Step ${repl.step}` : state === "finished" ? "Not run" : "Next step";
  const totals = [
    usage.wallMs !== null && formatDuration(usage.wallMs),
    usage.peakMemoryBytes !== null && formatBytes(usage.peakMemoryBytes),
  ];
  return (
    <section aria-label={title} className="min-w-0 overflow-clip rounded-xl border bg-card">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1 bg-sunken/50 py-1.5 pr-2 pl-4">
        <h2 className="text-xs font-semibold">{title}</h2>
        <OutcomeBadge inList execution={execution} />
        <AssuranceBadge inList execution={execution} />
        <span className="text-xs text-muted tabular-nums max-sm:hidden">{totals.filter(Boolean).join(" · ")}</span>
        <div className="ml-auto flex gap-2">
          {killable && state !== "finished" && <KillButton small action={kill} />}
          <ButtonLink small variant="ghost" href={executionHref(id)}>
            Replay <ArrowRight />
          </ButtonLink>
        </div>
      </div>
      <div className="grid max-h-96 min-h-11 grid-rows-[minmax(0,1fr)] border-t">
        <Code value={request.code ?? ""} language={request.language} />
      </div>
      <Outputs replay={replay} />
      <ActionError title="It was not killed" action={kill} />
    </section>
  );
});
