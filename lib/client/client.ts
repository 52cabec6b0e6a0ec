import type {
  Allowance,
  Caller,
  DemoRequest,
  EngineView,
  Execution,
  ExecutionEvent,
  ExecutionMessage,
  ExecutionRequest,
  ExecutionSummary,
  HistoryFilter,
  HistoryQuery,
  HistoryTotals,
  IssuedToken,
  LiveMessage,
  Page,
  Profile,
  ProofRequest,
  ProofRun,
  ProofRunsQuery,
  Repl,
  RetentionView,
  Runtime,
  Sample,
  Sandbox,
  Service,
  ServiceLog,
  ServiceLogQuery,
  ServiceQuery,
  ServiceSamples,
  ServiceSamplesQuery,
  ServiceTrend,
  Story,
  Suggestions,
  ThrottleRequest,
  Token,
  TokenRequest,
  TotalsQuery,
  WebhookAttempt,
  WebhookView,
  Workspace,
  WorkspaceFile,
} from "../contract";
import { ApiError } from "./api-error";
import { follow, type FollowOptions } from "./follow";
import {
  route,
  Transport,
  type CallOptions,
  type ClientOptions,
  type FileBody,
  type RequestOptions,
} from "./transport";

export interface Session {
  caller: Caller;
  version: string;
  /** The public key that signs this server's exports. */
  exportKey: string;
}

export interface RunOptions extends CallOptions {
  /** Sending a request again with the same key gives the first execution instead of a second one. */
  idempotencyKey?: string;
}

type PageQuery = { limit?: number; cursor?: string };
/** `caller` names another token's workspace or REPL, for a token that may use it. */
type Owned = { caller?: string };
export type ExportFormat = "html" | "jsonl" | "csv";

/** The HTTP API of a limitproof server, for Node and browsers. */
export class Client {
  private readonly transport: Transport;

  constructor(options: ClientOptions = {}) {
    this.transport = new Transport(options);
  }

  getSession(options?: CallOptions): Promise<Session> {
    return this.transport.json("GET", "/session", options);
  }

  async signOut(options?: CallOptions): Promise<void> {
    await this.transport.send("DELETE", "/session", options);
  }

  /** What this token may ask for. */
  getAllowance(options?: CallOptions): Promise<Allowance> {
    return this.transport.json("GET", "/allowance", options);
  }

  listEngines(options?: CallOptions): Promise<EngineView[]> {
    return this.items("/engines", options);
  }

  recheckEngine(name: string, options?: CallOptions): Promise<EngineView> {
    return this.transport.json("POST", route`/engines/${name}/recheck`, options);
  }

  listImages(engine: string, options?: CallOptions): Promise<string[]> {
    return this.items(route`/engines/${engine}/images`, options);
  }

  listProfiles(options?: CallOptions): Promise<Profile[]> {
    return this.items("/profiles", options);
  }

  /** The languages that can run now under each profile. */
  listRuntimes(options?: CallOptions): Promise<Runtime[]> {
    return this.items("/runtimes", options);
  }

  listSandboxes(options?: CallOptions): Promise<Sandbox[]> {
    return this.items("/sandboxes", options);
  }

  getSandbox(id: string, options?: CallOptions): Promise<Sandbox> {
    return this.transport.json("GET", route`/sandboxes/${id}`, options);
  }

  throttleSandbox(id: string, request: ThrottleRequest, options?: CallOptions): Promise<Sandbox> {
    return this.transport.json("POST", route`/sandboxes/${id}/throttle`, { ...options, body: request });
  }

  stopSandbox(id: string, options?: CallOptions): Promise<Sandbox> {
    return this.transport.json("POST", route`/sandboxes/${id}/stop`, options);
  }

  /** Reads an observed container's kernel files from inside it, where the host cannot. */
  verifySandbox(id: string, options?: CallOptions): Promise<Sandbox> {
    return this.transport.json("POST", route`/sandboxes/${id}/verify`, options);
  }

  /** Those that run, wait for a restart or need attention. */
  listServices(options?: CallOptions): Promise<Service[]> {
    return this.items("/services", options);
  }

  listServiceTrends(options?: CallOptions): Promise<ServiceTrend[]> {
    return this.items("/services/trends", options);
  }

  /** One service over a period, across restarts and re-creation. */
  getServiceSamples(query: ServiceSamplesQuery, options?: CallOptions): Promise<ServiceSamples> {
    return this.transport.json("GET", "/services/samples", { ...options, query });
  }

  getServiceLog(query: ServiceLogQuery, options?: CallOptions): Promise<ServiceLog> {
    return this.transport.json("GET", "/services/log", { ...options, query });
  }

  suggestLimits(query: ServiceQuery, options?: CallOptions): Promise<Suggestions> {
    return this.transport.json("GET", "/services/suggestions", { ...options, query });
  }

  /** A snapshot of every engine and sandbox, then changes. */
  watch(options?: CallOptions): AsyncGenerator<LiveMessage, void> {
    return this.transport.stream("/events", options);
  }

  /**
   * Resolves whatever the outcome: a refusal or a non-zero exit is a result. It waits however long the queue and the
   * program take, and the program runs once. Aborting does not stop it.
   */
  async run(request: ExecutionRequest, { idempotencyKey, signal }: RunOptions = {}): Promise<Execution> {
    // Not randomUUID, which a browser lacks on a page that is served without TLS.
    const headers = { "idempotency-key": idempotencyKey || crypto.getRandomValues(new Uint32Array(4)).join("-") };
    const send = (body: ExecutionRequest): Promise<Execution> =>
      this.transport.json("POST", "/executions", { body, headers, signal });
    try {
      return await send(request);
    } catch (error) {
      if (!wentUnanswered(error)) throw error;
      // Node's fetch gives up after five minutes, and a proxy often sooner. The key finds the execution that is under way.
      const accepted = await send({ ...request, wait: false });
      return request.wait === false ? accepted : this.follow(accepted.id, { signal });
    }
  }

  listExecutions(query: HistoryQuery = {}, options?: CallOptions): Promise<Page<ExecutionSummary>> {
    return this.transport.json("GET", "/executions", { ...options, query });
  }

  getTotals(filter: TotalsQuery = {}, options?: CallOptions): Promise<HistoryTotals> {
    return this.transport.json("GET", "/executions/totals", { ...options, query: filter });
  }

  getExecution(id: string, options?: CallOptions): Promise<Execution> {
    return this.transport.json("GET", route`/executions/${id}`, options);
  }

  listSamples(id: string, query: PageQuery & { points?: number } = {}, options?: CallOptions): Promise<Page<Sample>> {
    return this.transport.json("GET", route`/executions/${id}/samples`, { ...options, query });
  }

  listEvents(id: string, query: PageQuery = {}, options?: CallOptions): Promise<Page<ExecutionEvent>> {
    return this.transport.json("GET", route`/executions/${id}/events`, { ...options, query });
  }

  /** All that is stored of an execution, then what follows. The last message is the finished execution. */
  watchExecution(id: string, options?: CallOptions): AsyncGenerator<ExecutionMessage, void> {
    return this.transport.stream(route`/executions/${id}/stream`, options);
  }

  /** Hands over each event once, in order, and resolves to the finished execution. It outlasts a dropped connection. */
  follow(id: string, options: FollowOptions = {}): Promise<Execution> {
    return follow(() => this.watchExecution(id, { signal: options.signal }), options);
  }

  killExecution(id: string, options?: CallOptions): Promise<Execution> {
    return this.transport.json("POST", route`/executions/${id}/kill`, options);
  }

  async getArtifact(id: string, path: string, options?: CallOptions): Promise<Uint8Array> {
    const response = await this.transport.send("GET", artifactRoute(id, path), options);
    return new Uint8Array(await response.arrayBuffer());
  }

  artifactUrl(id: string, path: string): string {
    return this.transport.url(artifactRoute(id, path));
  }

  /** One execution as an HTML file, with the body unread. */
  getReport(id: string, options?: CallOptions): Promise<Response> {
    return this.transport.send("GET", route`/executions/${id}/report`, options);
  }

  /** The body is unread, since it can be large. If the export is cut short, reading it fails. */
  exportExecutions(format: ExportFormat, filter: HistoryFilter = {}, options?: CallOptions): Promise<Response> {
    return this.transport.send("GET", "/executions/export", { ...options, query: { format, ...filter } });
  }

  reportUrl(id: string): string {
    return this.transport.url(route`/executions/${id}/report`);
  }

  exportUrl(format: ExportFormat, filter: HistoryFilter = {}): string {
    return this.transport.url("/executions/export", { format, ...filter });
  }

  /** Runs a load without and with each limit. It resolves whatever the results. */
  prove(request: ProofRequest = {}, options?: CallOptions): Promise<ProofRun> {
    return this.transport.json("POST", "/proofs", { ...options, body: request });
  }

  listProofRuns(query: ProofRunsQuery = {}, options?: CallOptions): Promise<Page<ProofRun>> {
    return this.transport.json("GET", "/proofs", { ...options, query });
  }

  getProofRun(id: string, options?: CallOptions): Promise<ProofRun> {
    return this.transport.json("GET", route`/proofs/${id}`, options);
  }

  /** Resolves at once; follow the execution with `watchExecution`. */
  startDemo(request: DemoRequest, options?: CallOptions): Promise<Execution> {
    return this.transport.json("POST", "/demos", { ...options, body: request });
  }

  getRecordedDemo(options?: CallOptions): Promise<Story> {
    return this.transport.json("GET", "/demos/recorded", options);
  }

  listWorkspaces(options?: CallOptions): Promise<Workspace[]> {
    return this.items("/workspaces", options);
  }

  async deleteWorkspace(name: string, query: Owned = {}, options?: CallOptions): Promise<void> {
    await this.transport.send("DELETE", route`/workspaces/${name}`, { ...options, query });
  }

  /** All that a workspace holds, or that is `under` one of its folders. */
  listFiles(
    workspace: string,
    query: Owned & { under?: string; depth?: number } = {},
    options?: CallOptions,
  ): Promise<WorkspaceFile[]> {
    return this.items(route`/workspaces/${workspace}/files`, { ...options, query });
  }

  /** The body is unread, since it can be large. */
  getFile(workspace: string, path: string, query: Owned = {}, options?: CallOptions): Promise<Response> {
    return this.transport.send("GET", fileRoute(workspace, path), { ...options, query });
  }

  fileUrl(workspace: string, path: string, query: Owned = {}): string {
    return this.transport.url(fileRoute(workspace, path), query);
  }

  /** Makes the workspace if need be. `mode` is in octal, such as "755". */
  putFile(
    workspace: string,
    path: string,
    bytes: FileBody,
    query: Owned & { mode?: string } = {},
    options?: CallOptions,
  ): Promise<WorkspaceFile> {
    return this.transport.json("PUT", fileRoute(workspace, path), { ...options, query, bytes });
  }

  /** A folder goes with all that is in it. */
  async deleteFile(workspace: string, path: string, query: Owned = {}, options?: CallOptions): Promise<void> {
    await this.transport.send("DELETE", fileRoute(workspace, path), { ...options, query });
  }

  /** A step is a `run` that names a `repl`. */
  listRepls(options?: CallOptions): Promise<Repl[]> {
    return this.items("/repls", options);
  }

  async deleteRepl(name: string, query: Owned = {}, options?: CallOptions): Promise<void> {
    await this.transport.send("DELETE", route`/repls/${name}`, { ...options, query });
  }

  listTokens(options?: CallOptions): Promise<Token[]> {
    return this.items("/tokens", options);
  }

  createToken(request: TokenRequest, options?: CallOptions): Promise<IssuedToken> {
    return this.transport.json("POST", "/tokens", { ...options, body: request });
  }

  /** The `run` token that `limitproof mcp` acts as. */
  getMcpToken(options?: CallOptions): Promise<IssuedToken> {
    return this.transport.json("POST", "/mcp-token", options);
  }

  rotateToken(name: string, options?: CallOptions): Promise<IssuedToken> {
    return this.transport.json("POST", route`/tokens/${name}/rotate`, options);
  }

  revokeToken(name: string, options?: CallOptions): Promise<Token> {
    return this.transport.json("DELETE", route`/tokens/${name}`, options);
  }

  getRetention(options?: CallOptions): Promise<RetentionView> {
    return this.transport.json("GET", "/retention", options);
  }

  /** Applies the policy's retention to all that is stored. What that deletes cannot be had back. */
  prune(options?: CallOptions): Promise<RetentionView> {
    return this.transport.json("POST", "/retention/prune", options);
  }

  /** Rejects with the code `storage-full` while the server's disk is full. */
  getHealth(options?: CallOptions): Promise<{ status: "ok" }> {
    return this.transport.json("GET", "/health", options);
  }

  listWebhooks(options?: CallOptions): Promise<WebhookView[]> {
    return this.items("/webhooks", options);
  }

  /** Sends one message now. A receiver's refusal is a result, not an error. */
  testWebhook(name: string, options?: CallOptions): Promise<WebhookAttempt> {
    return this.transport.json("POST", route`/webhooks/${name}/test`, options);
  }

  private async items<T>(path: string, options?: RequestOptions): Promise<T[]> {
    return (await this.transport.json<{ items: T[] }>("GET", path, options)).items;
  }
}

/** The connection broke, or a proxy answered in the server's place. */
function wentUnanswered(error: unknown): boolean {
  return error instanceof ApiError && (error.status === null || (error.code === "bad-response" && error.status >= 500));
}

/** An address would drop or resolve an empty name, "." and "..", and so lead to another route. */
function pathRoute(path: string): string {
  const names = path.split("/");
  if (!names.some((name) => /^\.{0,2}$/.test(name))) return names.map(encodeURIComponent).join("/");
  throw new ApiError(
    "invalid-request",
    'path: must be a relative path that stays in the working folder; try "data/input.csv"',
    400,
  );
}

const artifactRoute = (id: string, path: string): string => route`/executions/${id}/artifacts/` + pathRoute(path);
const fileRoute = (workspace: string, path: string): string => route`/workspaces/${workspace}/files/` + pathRoute(path);
