import type { QueryKey } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import type { LiveMessage } from "@/lib/contract";
import { queryClient } from "./api";
import { useLiveMessages } from "./live";

/**
 * Fetches the queries under `queryKey` again when the stream says that they changed, or may have while it was away.
 * Changes are gathered for `gatherMs`, as a busy server finishes many runs a second.
 */
export function useLiveRefresh(queryKey: QueryKey, changes: (message: LiveMessage) => boolean, gatherMs = 1500): void {
  const timer = useRef<number>(undefined);
  useEffect(() => () => void clearTimeout(timer.current), []);
  const refresh = (): void => {
    // An answer that is on its way may be older than the change, and cancelling it could starve a slow query.
    if (queryClient.isFetching({ queryKey }) > 0) timer.current = window.setTimeout(refresh, gatherMs);
    else {
      timer.current = undefined;
      void queryClient.invalidateQueries({ queryKey });
    }
  };
  useLiveMessages((message) => {
    if (message.type === "snapshot" || changes(message)) timer.current ??= window.setTimeout(refresh, gatherMs);
  });
}
