import { skipToken, useQuery, type QueryKey } from "@tanstack/react-query";

/** Reads a cache entry that a stream fills. Its reducer keeps unchanged parts identical, so nothing is compared. */
export function useStreamed<T>(queryKey: QueryKey): T | undefined {
  return useQuery<T>({ queryKey, queryFn: skipToken, structuralSharing: false }).data;
}
