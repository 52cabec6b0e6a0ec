import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { api } from "@/components/data/api";
import { useLiveRefresh } from "@/components/data/use-live-refresh";
import type { ExecutionSummary, LiveMessage, Repl } from "@/lib/contract";

const GATHER_MS = 300;

export const replHref = (containerName: string): string => `/repls/${encodeURIComponent(containerName)}`;

export const isOfRun = ({ type, data }: LiveMessage): boolean => type === "execution" && data.kind === "managed";

export function useRepls(): UseQueryResult<Repl[]> {
  const queryKey = ["repls"];
  useLiveRefresh(queryKey, (message) => message.type === "sandbox-removed" || isOfRun(message), GATHER_MS);
  return useQuery({ queryKey, queryFn: ({ signal }) => api.listRepls({ signal }) });
}

/** The steps of one interpreter, in their order. They share its container, whose name is never used again. */
export function useSteps(containerName: string): UseQueryResult<ExecutionSummary[]> {
  const queryKey = ["steps", containerName];
  useLiveRefresh(queryKey, isOfRun);
  const queryFn = async ({ signal }: { signal: AbortSignal }): Promise<ExecutionSummary[]> => {
    const steps: ExecutionSummary[] = [];
    for (let cursor: string | null | undefined; cursor !== null;) {
      const page = await api.listExecutions({ containerName, kind: "managed", limit: 200, cursor }, { signal });
      steps.push(...page.items.filter(({ repl }) => repl?.step));
      cursor = page.nextCursor;
    }
    return steps.sort((a, b) => (a.repl?.step ?? 0) - (b.repl?.step ?? 0));
  };
  return useQuery({ queryKey, queryFn });
}
