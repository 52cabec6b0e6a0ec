"use client";

import clsx from "clsx";
import { Download, History, Play, SearchX } from "lucide-react";
import { useId, type ReactNode } from "react";
import { Button, ButtonLink } from "@/components/controls/button";
import { Card } from "@/components/controls/card";
import { EmptyState } from "@/components/controls/empty-state";
import { LazyInput } from "@/components/controls/lazy-input";
import { Loading } from "@/components/controls/loading";
import { ErrorNotice } from "@/components/controls/notice";
import { PageHeader } from "@/components/controls/page-header";
import { api } from "@/components/data/api";
import { useCan } from "@/components/data/session";
import { DataTable } from "@/components/table/data-table";
import type { ExportFormat } from "@/lib/client";
import type { ExecutionSummary } from "@/lib/contract";
import { about, COLUMNS, failuresOn } from "./columns";
import { NarrowContext } from "./filter-button";
import { GroupsCard } from "./groups-card";
import { HistoryFilters } from "./history-filters";
import { filterOf, useHistoryParams } from "./search-params";
import { Totals } from "./totals";
import { useHistory } from "./use-history";

const EXPORTS: [ExportFormat, string][] = [
  ["html", "Report"],
  ["csv", "CSV"],
  ["jsonl", "JSON Lines"],
];

function NoRows({ filtered }: { filtered: boolean }): ReactNode {
  const run = useCan("run") && (
    <ButtonLink href="/run" variant="primary" icon={Play}>
      Run code
    </ButtonLink>
  );
  return filtered ? (
    <EmptyState icon={SearchX} title="No execution matches">
      Widen the time, or clear a filter.
    </EmptyState>
  ) : (
    <EmptyState icon={History} title="Nothing has run yet" action={run}>
      Every run, and every container that limitproof sees, is kept here with its evidence.
    </EmptyState>
  );
}

function GroupBy({
  rows,
  ...input
}: {
  rows: ExecutionSummary[];
  value: string;
  onCommit: (name: string) => void;
}): ReactNode {
  const list = useId();
  const names = new Set(rows.flatMap(({ request }) => Object.keys(request.labels)));
  return (
    <label className="flex items-center gap-2 text-xs font-medium whitespace-nowrap text-muted max-sm:w-full">
      Group by label
      <LazyInput {...input} placeholder="name" list={list} className="text-sm font-normal sm:w-36" />
      <datalist id={list}>
        {[...names].map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </label>
  );
}

/** What stands from the filter before is greyed until the answer comes. */
function Answer({ stale, children }: { stale: boolean; children: ReactNode }): ReactNode {
  return (
    <div aria-busy={stale} className={clsx("flex flex-col gap-4 transition-opacity", stale && "opacity-40 delay-150")}>
      {children}
    </div>
  );
}

export function HistoryScreen(): ReactNode {
  const [params, { replace, narrow }] = useHistoryParams();
  const filter = filterOf(params);
  const groupBy = params.groupBy[0]?.trim() || undefined;
  const { list, totals, showOlder } = useHistory(filter, groupBy);
  const rows = list.data?.items;
  const loading = list.isPlaceholderData || totals.isPlaceholderData;
  const exports = EXPORTS.map(([format, name]) => (
    <ButtonLink
      key={format}
      icon={Download}
      href={api.exportUrl(format, filter)}
      download
      title="Every execution that matches the filters"
    >
      {name}
    </ButtonLink>
  ));
  return (
    <NarrowContext value={narrow}>
      <PageHeader title="History" actions={!!rows?.length && exports}>
        <span role="status">{loading ? "Loading…" : "What ran, and whether its limits held."}</span>
      </PageHeader>
      <HistoryFilters params={params} replace={replace} />
      <ErrorNotice title="History could not be read" error={list.error ?? totals.error ?? showOlder.error} />
      <Answer stale={totals.isPlaceholderData}>
        <div className="flex min-h-11 flex-wrap items-start justify-end gap-x-6 gap-y-2 px-1">
          {totals.data && <Totals totals={totals.data} />}
          <GroupBy rows={rows ?? []} value={params.groupBy[0] ?? ""} onCommit={(name) => replace({ groupBy: name })} />
        </div>
        {groupBy && totals.data && <GroupsCard name={groupBy} totals={totals.data} />}
      </Answer>
      {list.isPending && <Loading />}
      {rows && (
        <Answer stale={list.isPlaceholderData}>
          <Card>
            {rows.length === 0 ? (
              <NoRows filtered={Object.keys(filter).length > 0} />
            ) : (
              <DataTable
                label="Executions"
                columns={COLUMNS}
                detail={about}
                rows={rows}
                rowId={({ id }) => id}
                rowClass={(execution) => failuresOn(execution).length > 0 && "bg-bad-soft"}
                rowPx={69}
                view={JSON.stringify([filter, list.isPlaceholderData, showOlder.pending])}
                holdBack
              />
            )}
          </Card>
        </Answer>
      )}
      {list.data?.nextCursor && (
        <Button className="self-center" busy={showOlder.pending} onClick={() => showOlder.run(filter)}>
          Show older
        </Button>
      )}
    </NarrowContext>
  );
}
