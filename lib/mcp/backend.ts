import type { Allowance, Execution, ExecutionRequest } from "../contract";

/** What the tools need of limitproof, for one token: its own parts over HTTP, and the API client over stdio. */
export interface Backend {
  allowance: Allowance;
  /** Where browsers reach the dashboard. */
  siteUrl: string;
  /** Resolves once the request is accepted. */
  start: (request: ExecutionRequest) => Promise<{ id: string; finished: Promise<Execution> }>;
  kill: (id: string) => Promise<unknown>;
  artifact: (id: string, path: string) => Promise<Uint8Array>;
}
