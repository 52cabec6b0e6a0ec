import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import type { Allowance } from "@/lib/contract";
import { api } from "./api";

export function useAllowance(): UseQueryResult<Allowance> {
  return useQuery({ queryKey: ["allowance"], queryFn: ({ signal }) => api.getAllowance({ signal }) });
}
