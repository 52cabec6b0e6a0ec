import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import type { Allowance, EngineView } from "@/lib/contract";
import { api } from "./api";
import { useLive } from "./live";

export function useEngines(): { data: EngineView[] | undefined } {
  return { data: useLive(({ engines }) => engines) };
}

export function useAllowance(): UseQueryResult<Allowance> {
  return useQuery({ queryKey: ["allowance"], queryFn: ({ signal }) => api.getAllowance({ signal }) });
}
