"use client";

import { Download, History, Play, SearchX, X } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { Button, ButtonLink } from "@/components/controls/button";
import { Card } from "@/components/controls/card";
import { EmptyState } from "@/components/controls/empty-state";
import { Loading } from "@/components/controls/loading";
import { ErrorNotice } from "@/components/controls/notice";
import { PageHeader } from "@/components/controls/page-header";
import { api } from "@/components/data/api";
import { useCan } from "@/components/data/session";
import { setUrlParams } from "@/components/data/url-params";
import type { ExportFormat } from "@/lib/client";
import { historyFilterSchema, type HistoryFilter } from "@/lib/contract";
import { HistoryFilters } from "./history-filters";
import { HistoryTable } from "./history-table";
import { Totals } from "./totals";
import { useHistory } from "./use-history";

const FILTER_NAMES = Object.keys(historyFilterSchema.shape);
const EXPORTS: [ExportFormat, string][] = [
  ["html", "Report"],
  ["csv", "CSV"],
  ["jsonl", "JSON Lines"],
];

function clearFilters(): void {
  setUrlParams(Object.fromEntries(FILTER_NAMES.map((name) => [name, null])));
}

export function HistoryScreen(): ReactNode {
  // Unchecked: a bad value must be an error from the server, never a filter that is quietly dropped.
  const entries = [...useSearchParams()].filter(([name, value]) => value && FILTER_NAMES.includes(name));
  const filter: HistoryFilter = Object.fromEntries(
    entries.map(([name]) => {
      const values = entries.filter(([other]) => other === name).map(([, value]) => value);
      return [name, values.length === 1 ? values[0] : values];
    }),
  );
  const { list, totals } = useHistory(filter);
  const canRun = useCan("run");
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
    <>
      <PageHeader title="History" actions={!!list.data?.length && exports}>
        What ran, and whether its limits held.
      </PageHeader>
      <HistoryFilters filter={filter} />
      <ErrorNotice title="History could not be read" error={list.error ?? totals.error} />
      <div className="flex min-h-7 items-baseline gap-4 px-1">
        {totals.data && <Totals totals={totals.data} />}
        {entries.length > 0 && (
          <Button small variant="ghost" icon={X} onClick={clearFilters} className="ml-auto self-start">
            Clear filters
          </Button>
        )}
      </div>
      {list.isPending && <Loading />}
      {list.data && (
        <Card>
          {list.data.length > 0 ? (
            <HistoryTable executions={list.data} />
          ) : entries.length > 0 ? (
            <EmptyState icon={SearchX} title="No execution matches">
              Widen the time, or clear a filter.
            </EmptyState>
          ) : (
            <EmptyState
              icon={History}
              title="Nothing has run yet"
              action={
                canRun && (
                  <ButtonLink href="/run" variant="primary" icon={Play}>
                    Run code
                  </ButtonLink>
                )
              }
            >
              Every run, and every container that limitproof sees, is kept here with its evidence.
            </EmptyState>
          )}
        </Card>
      )}
      {list.hasNextPage && (
        <Button className="self-center" busy={list.isFetchingNextPage} onClick={() => void list.fetchNextPage()}>
          Show older
        </Button>
      )}
    </>
  );
}
