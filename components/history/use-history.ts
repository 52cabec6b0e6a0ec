import {
  keepPreviousData,
  useInfiniteQuery,
  useQuery,
  type UseInfiniteQueryResult,
  type UseQueryResult,
} from "@tanstack/react-query";
import { useRef } from "react";
import { api, queryClient } from "@/components/data/api";
import { useLiveFeed } from "@/components/data/use-live-feed";
import type { ExecutionSummary, HistoryFilter, HistoryTotals } from "@/lib/contract";

/** A busy server finishes many runs a second, and each refresh costs it a count. */
const REFRESH_MS = 1500;

interface History {
  list: UseInfiniteQueryResult<ExecutionSummary[]>;
  totals: UseQueryResult<HistoryTotals>;
}

/** The executions that match, and their totals, kept up as runs start and end. */
export function useHistory(filter: HistoryFilter): History {
  const due = useRef(false);
  const snapshots = useRef(0);
  useLiveFeed(({ type }) => {
    // A later snapshot follows a time with no stream, in which executions went unheard.
    const missed = type === "snapshot" && snapshots.current++ > 0;
    if ((type !== "execution" && !missed) || due.current) return;
    due.current = true;
    setTimeout(() => {
      due.current = false;
      void queryClient.invalidateQueries({ queryKey: ["history"] }, { cancelRefetch: false });
    }, REFRESH_MS);
  });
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
