import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { ApiError, Client } from "@/lib/client";
import { fetchWithKey } from "./sign-in";

export const api = new Client({ fetch: fetchWithKey });

export type Connection = { state: "ok" } | { state: "lost"; since: number } | { state: "signed-out" };
export const CONNECTION_KEY = ["connection"];

/** The server understood the call and said no, so asking again would change nothing. */
export function isRefusal(error: unknown): error is ApiError {
  return error instanceof ApiError && error.status !== null && error.status < 500 && error.status !== 429;
}

export function setConnection(connection: Connection): void {
  const before = queryClient.getQueryData<Connection>(CONNECTION_KEY);
  if (before?.state === connection.state) return;
  queryClient.setQueryData(CONNECTION_KEY, connection);
  if (before?.state === "lost" && connection.state === "ok") void queryClient.invalidateQueries();
}

export function noteSignOut(error: unknown): void {
  if (error instanceof ApiError && error.status === 401) setConnection({ state: "signed-out" });
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noteSignOut }),
  mutationCache: new MutationCache({ onError: noteSignOut }),
  defaultOptions: {
    // The server is often on this machine, where it answers with the browser offline.
    queries: { networkMode: "always", staleTime: 5000, retry: (count, error) => count < 2 && !isRefusal(error) },
    mutations: { networkMode: "always" },
  },
});
