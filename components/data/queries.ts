import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import type { Allowance, EngineView } from "@/lib/contract";
import { api } from "./api";

export const ENGINES_KEY = ["engines"];

/** A screen without the live feed passes `pollMs` to notice an engine that comes or goes. */
export function useEngines(pollMs?: number): UseQueryResult<EngineView[]> {
  return useQuery({
    queryKey: ENGINES_KEY,
    queryFn: ({ signal }) => api.listEngines({ signal }),
    refetchInterval: pollMs,
  });
}

export function useAllowance(): UseQueryResult<Allowance> {
  return useQuery({ queryKey: ["allowance"], queryFn: ({ signal }) => api.getAllowance({ signal }) });
}
