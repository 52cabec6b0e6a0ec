import { keepPreviousData, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { useRef } from "react";
import { api, queryClient } from "@/components/data/api";
import { useLiveMessages } from "@/components/data/live";
import { useAction, type Action } from "@/components/data/use-action";
import { useLiveRefresh } from "@/components/data/use-live-refresh";
import type { ExecutionSummary, HistoryFilter, HistoryTotals, Page } from "@/lib/contract";

type Rows = Page<ExecutionSummary>;

interface History {
  list: UseQueryResult<Rows>;
  totals: UseQueryResult<HistoryTotals>;
  showOlder: Action<HistoryFilter>;
}

const listKey = (filter: HistoryFilter): unknown[] => ["history", "list", filter];

/** The rows that were loaded past the first page, if that still joins on to them. */
function olderThan(first: Rows, known: Rows | undefined): Rows | null {
  const join = known?.items.findIndex(({ id }) => id === first.items.at(-1)?.id) ?? -1;
  return known && first.nextCursor !== null && join >= 0 ? { ...known, items: known.items.slice(join + 1) } : null;
}

/** Reads the first page again, and of the older rows only those that `mayHaveChanged`. */
async function refreshed(
  filter: HistoryFilter,
  mayHaveChanged: (execution: ExecutionSummary) => boolean,
  signal: AbortSignal,
): Promise<Rows> {
  const first = await api.listExecutions(filter, { signal });
  const older = (): Rows | null => olderThan(first, queryClient.getQueryData<Rows>(listKey(filter)));
  const again = new Map<string, ExecutionSummary[]>();
  for (const { id } of older()?.items.filter(mayHaveChanged) ?? []) {
    again.set(id, (await api.listExecutions({ ...filter, id }, { signal })).items);
  }
  const rest = older();
  return rest ? { ...rest, items: [...first.items, ...rest.items.flatMap((row) => again.get(row.id) ?? row)] } : first;
}

/** The executions that match, and their totals, kept up as runs start and end. */
export function useHistory(filter: HistoryFilter, groupBy: string | undefined): History {
  const heardOf = useRef(new Set<string>());
  // Until the stream has been heard without a break, any row that was unfinished may have ended.
  const missed = useRef(true);
  useLiveMessages(({ type, data }) => {
    if (type === "execution") heardOf.current.add(data.id);
    else if (type === "snapshot") missed.current = true;
  });
  useLiveRefresh(["history"], ({ type }) => type === "execution");
  const filterKey = JSON.stringify(filter);
  const lastRead = useRef(filterKey);
  const list = useQuery({
    queryKey: listKey(filter),
    queryFn: ({ signal }) => {
      const [changed, unsure] = [heardOf.current, missed.current || lastRead.current !== filterKey];
      [heardOf.current, missed.current, lastRead.current] = [new Set(), false, filterKey];
      return refreshed(filter, ({ id, state }) => changed.has(id) || (unsure && state !== "finished"), signal);
    },
    placeholderData: keepPreviousData,
    staleTime: 0,
  });
  const totalsQuery = { ...filter, groupBy };
  const totals = useQuery({
    queryKey: ["history", "totals", totalsQuery],
    queryFn: ({ signal }) => api.getTotals(totalsQuery, { signal }),
    placeholderData: keepPreviousData,
    staleTime: 0,
  });
  const showOlder = useAction(async (shown: HistoryFilter) => {
    const cursor = queryClient.getQueryData<Rows>(listKey(shown))?.nextCursor;
    if (!cursor) return;
    const page = await api.listExecutions({ ...shown, cursor });
    queryClient.setQueryData<Rows>(listKey(shown), (known) =>
      known?.nextCursor === cursor ? { ...page, items: [...known.items, ...page.items] } : known,
    );
  });
  return { list, totals, showOlder };
}
