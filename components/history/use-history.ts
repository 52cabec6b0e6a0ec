import {
  keepPreviousData,
  useInfiniteQuery,
  useQuery,
  type UseInfiniteQueryResult,
  type UseQueryResult,
} from "@tanstack/react-query";
import { api } from "@/components/data/api";
import { useLiveRefresh } from "@/components/data/use-live-refresh";
import type { ExecutionSummary, HistoryFilter, HistoryTotals } from "@/lib/contract";

interface History {
  list: UseInfiniteQueryResult<ExecutionSummary[]>;
  totals: UseQueryResult<HistoryTotals>;
}

/** The executions that match, and their totals, kept up as runs start and end. */
export function useHistory(filter: HistoryFilter): History {
  useLiveRefresh(["history"], ({ type }) => type === "execution");
  const list = useInfiniteQuery({
    queryKey: ["history", "list", filter],
    queryFn: ({ pageParam, signal }) => api.listExecutions({ ...filter, cursor: pageParam }, { signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    placeholderData: keepPreviousData,
    staleTime: 0,
  });
  const totals = useQuery({
    queryKey: ["history", "totals", filter],
    queryFn: ({ signal }) => api.getTotals(filter, { signal }),
    placeholderData: keepPreviousData,
    staleTime: 0,
  });
  return { list, totals };
}
