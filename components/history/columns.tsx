import Link from "next/link";
import type { ReactNode } from "react";
import { executionHref, executionName } from "@/components/format/execution-name";
import { formatInstant, formatTime, timeZoneName } from "@/components/format/time";
import type { Column } from "@/components/table/column";
import { flagHeadline } from "@/components/verdicts/flag-headline";
import { OutcomeBadge } from "@/components/verdicts/outcome-badge";
import { ASSURANCES, AssuranceBadge } from "@/components/verdicts/status-badge";
import { everFailed, VALUE_NOT_STORED, type ExecutionSummary, type Verdict } from "@/lib/contract";
import { splitSummary } from "@/lib/present/summary";
import { FilterButton } from "./filter-button";

/** An image can bring dozens. The execution's page has them all. */
const MOST_LABELS = 4;

export function failuresOn({ assurance, verdicts }: ExecutionSummary): Verdict[] {
  return ASSURANCES[assurance].tone === "bad" ? verdicts.filter(everFailed) : [];
}

function Time({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} title={formatInstant(at)} className="text-muted tabular-nums">
      {formatTime(at)}
    </time>
  );
}

function Headline({ execution }: { execution: ExecutionSummary }): ReactNode {
  const { id, kind, summary, createdAt } = execution;
  const failed = failuresOn(execution);
  return (
    <>
      <Link
        href={executionHref(id)}
        prefetch={false}
        className="line-clamp-3 font-medium wrap-anywhere outline-none after:absolute after:inset-0 after:-outline-offset-2 after:outline-accent focus-visible:after:outline-2 lg:line-clamp-1"
      >
        {kind === "observed" && `${executionName(execution)}: `}
        {splitSummary(summary).headline}
      </Link>
      {failed.length > 0 && <p className="text-xs font-medium text-bad">{flagHeadline(failed)}</p>}
      <p className="text-xs md:hidden">
        <Time at={createdAt} />
      </p>
    </>
  );
}

function Ending({ execution }: { execution: ExecutionSummary }): ReactNode {
  const { state, outcome, exitCode } = execution;
  const filter = outcome ? { outcome, exitCode: outcome === "exited" ? exitCode : null } : { state };
  return (
    <FilterButton filter={filter} className="flex">
      <OutcomeBadge inList execution={execution} />
    </FilterButton>
  );
}

/** What ran, each part of it a filter. */
export function about(execution: ExecutionSummary): ReactNode {
  const { kind, containerName, request } = execution;
  const labels = Object.entries(request.labels).map(([name, value]) =>
    kind === "observed" && value === VALUE_NOT_STORED ? name : `${name}=${value}`,
  );
  return (
    <div className="-mt-2 flex items-center gap-x-3 text-xs/6 whitespace-nowrap text-muted *:shrink-0 max-sm:-mb-2.5 max-sm:overflow-x-auto sm:flex-wrap md:pl-44 lg:pl-46">
      {kind === "observed" && containerName ? (
        <FilterButton filter={{ containerName }}>{containerName}</FilterButton>
      ) : (
        <span className="max-w-72 truncate">{executionName(execution)}</span>
      )}
      <FilterButton filter={{ image: request.image }}>{request.image}</FilterButton>
      {labels.slice(0, MOST_LABELS).map((label) => (
        <FilterButton key={label} filter={{ label }} className="text-accent">
          {label}
        </FilterButton>
      ))}
      {labels.length > MOST_LABELS && <span>and {labels.length - MOST_LABELS} more</span>}
    </div>
  );
}

export const COLUMNS: Column<ExecutionSummary>[] = [
  {
    id: "time",
    header: `Time (${timeZoneName()})`,
    width: "10rem",
    hideBelow: "md",
    cell: ({ createdAt }) => <Time at={createdAt} />,
  },
  {
    id: "what",
    header: "What happened",
    width: "minmax(0,1fr)",
    cell: (execution) => <Headline execution={execution} />,
  },
  {
    id: "limits",
    header: "Limits",
    width: "8.5rem",
    cell: (execution) => (
      <FilterButton filter={{ assurance: execution.assurance }} className="flex max-w-none items-center">
        <AssuranceBadge inList execution={execution} />
      </FilterButton>
    ),
  },
  {
    id: "outcome",
    header: "Outcome",
    width: "11rem",
    hideBelow: "lg",
    cell: (execution) => <Ending execution={execution} />,
  },
  {
    id: "caller",
    header: "Caller",
    width: "minmax(0,0.25fr)",
    hideBelow: "lg",
    cell: ({ caller, kind }) => (
      <FilterButton filter={caller ? { caller } : { kind }} className="text-muted">
        {caller ?? <i>observed</i>}
      </FilterButton>
    ),
  },
  {
    id: "engine",
    header: "Engine",
    width: "minmax(0,0.25fr)",
    hideBelow: "lg",
    cell: ({ engine }) => (
      <FilterButton filter={{ engine }} className="text-muted">
        {engine}
      </FilterButton>
    ),
  },
];
