import clsx from "clsx";
import Link from "next/link";
import { memo, type ReactNode } from "react";
import { Table } from "@/components/controls/table";
import { executionHref, executionName } from "@/components/format/execution-name";
import { splitSummary } from "@/lib/present/summary";
import { formatInstant, formatTime, timeZoneName } from "@/components/format/time";
import { flagHeadline } from "@/components/verdicts/flag-headline";
import { OutcomeBadge } from "@/components/verdicts/outcome-badge";
import { ASSURANCES, AssuranceBadge } from "@/components/verdicts/status-badge";
import { everFailed, type ExecutionSummary } from "@/lib/contract";

const Row = memo(function Row({ execution }: { execution: ExecutionSummary }): ReactNode {
  const { id, createdAt, summary, assurance, request, caller, engine, verdicts } = execution;
  const failed = ASSURANCES[assurance].tone === "bad" ? verdicts.filter(everFailed) : [];
  const observed = execution.kind === "observed";
  const labels = Object.entries(request.labels).map((pair) => pair.join("="));
  const about = observed ? [request.image] : [executionName(execution), request.image, ...labels];
  const time = (
    <time dateTime={createdAt} title={formatInstant(createdAt)}>
      {formatTime(createdAt)}
    </time>
  );
  return (
    <tr className={clsx("relative", failed.length > 0 ? "bg-bad-soft" : "hover:bg-page")}>
      <td className="whitespace-nowrap text-muted tabular-nums max-md:hidden">{time}</td>
      <th scope="row" className="w-full max-w-0 max-md:pr-0 max-md:pl-4">
        <Link
          href={executionHref(id)}
          prefetch={false}
          className="line-clamp-3 wrap-anywhere lg:line-clamp-1 -outline-offset-2 after:absolute after:inset-0"
        >
          {observed && `${executionName(execution)}: `}
          {splitSummary(summary).headline}
        </Link>
        <p className="line-clamp-3 text-xs font-normal wrap-anywhere text-muted lg:line-clamp-1">
          <span className="md:hidden">{time} · </span>
          {failed.length > 0 && <span className="font-medium text-bad">{flagHeadline(failed)}</span>}
          <span className={clsx(failed.length > 0 && "max-md:hidden")}>
            {failed.length > 0 && " · "}
            {about.join(" · ")}
          </span>
        </p>
      </th>
      <td className="max-lg:pr-4">
        <AssuranceBadge inList execution={execution} />
      </td>
      <td className="max-lg:hidden">
        <OutcomeBadge inList execution={execution} />
      </td>
      <td className="max-w-40 min-w-24 truncate text-muted max-lg:hidden">{caller ?? <i>observed</i>}</td>
      <td className="max-w-40 min-w-24 truncate text-muted max-lg:hidden">{engine}</td>
    </tr>
  );
});

export function HistoryTable({ executions }: { executions: readonly ExecutionSummary[] }): ReactNode {
  return (
    <Table label="Executions">
      <thead>
        <tr>
          <th className="max-md:hidden">Time ({timeZoneName()})</th>
          <th className="max-md:pl-4">What happened</th>
          <th>Limits</th>
          <th className="max-lg:hidden">Outcome</th>
          <th className="max-lg:hidden">Caller</th>
          <th className="max-lg:hidden">Engine</th>
        </tr>
      </thead>
      <tbody>
        {executions.map((execution) => (
          <Row key={execution.id} execution={execution} />
        ))}
      </tbody>
    </Table>
  );
}
