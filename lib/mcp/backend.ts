import type { Execution, ExecutionRequest, Offer, WorkspaceFile } from "../contract";

/** What the tools need of limitproof, for one token: its own parts over HTTP, and the API client over stdio. */
export interface Backend {
  offer: Offer;
  /** Where browsers reach the dashboard. */
  siteUrl: string;
  /** Resolves once the request is accepted. */
  start: (request: ExecutionRequest) => Promise<{ id: string; finished: Promise<Execution> }>;
  kill: (id: string) => Promise<unknown>;
  execution: (id: string) => Promise<Execution>;
  artifact: (id: string, path: string) => Promise<Uint8Array>;
  endRepl: (name: string) => Promise<void>;
  listFiles: (workspace: string, query: { under?: string; depth?: number }) => Promise<WorkspaceFile[]>;
  readFile: (workspace: string, path: string) => Promise<{ sizeBytes: number; chunks: AsyncIterable<Uint8Array> }>;
  writeFile: (workspace: string, path: string, bytes: Uint8Array, signal: AbortSignal) => Promise<WorkspaceFile>;
}
