import { McpServer, type CallToolResult, type ServerContext } from "@modelcontextprotocol/server";
import { z } from "zod";
import { languageSchema, LIMITS, mapLimitsWith, type Allowance, type ExecutionRequest } from "../contract";
import { VERSION } from "../util/version";
import { artifactResult } from "./artifact-result";
import type { Backend } from "./backend";
import { describeRun } from "./describe-run";
import { runResult } from "./run-result";

/** Clients that time out a call start again at each notice of progress. */
const PROGRESS_MS = 5000;

/** Plain types, which every model's tool calling takes. The API's own schema then checks the request in full. */
function runInput({ profiles }: Allowance): z.ZodType<ExecutionRequest> {
  const size = z.union([z.string(), z.number()]);
  const limits = mapLimitsWith("forModels", (name) => {
    const { unit, forModels = "" } = LIMITS[name];
    return (unit === "bytes" ? size : z.number()).optional().describe(forModels);
  });
  const file = z.strictObject({
    path: z.string(),
    content: z.string(),
    encoding: z.enum(["utf8", "base64"]).optional(),
  });
  return z.strictObject({
    code: z.string().describe("The whole program"),
    language: languageSchema.default("python"),
    files: z.array(file).optional().describe("Put in the working folder first, at relative paths"),
    stdin: z.string().optional(),
    env: z.record(z.string(), z.string()).optional(),
    workspace: z.string().optional().describe("A name that you choose, to keep files for later calls"),
    profile: z.string().default(profiles[0]?.name ?? "strict"),
    image: z.string().optional().describe("Instead of the profile's"),
    limits: z.strictObject(limits).optional(),
    timeoutMs: z.number().optional(),
  }) as z.ZodType<ExecutionRequest>;
}

const artifactInput = z.strictObject({
  executionId: z.string().describe("From the result of run_code"),
  path: z.string(),
  offset: z.int().min(0).default(0).describe("In characters"),
});

async function run(backend: Backend, request: ExecutionRequest, { mcpReq }: ServerContext): Promise<CallToolResult> {
  const { signal, _meta: { progressToken } = {} } = mcpReq;
  const { id, finished } = await backend.start(request);
  const kill = (): void => void backend.kill(id).catch(() => {});
  if (signal.aborted) kill();
  signal.addEventListener("abort", kill);

  let progress = 0;
  const ticker = setInterval(() => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message: `Running: ${backend.siteUrl}/executions/${id}` };
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  }, PROGRESS_MS);
  try {
    return await runResult(await finished, backend);
  } finally {
    clearInterval(ticker);
    signal.removeEventListener("abort", kill);
  }
}

export function createMcpServer(backend: Backend): McpServer {
  const { allowance, siteUrl } = backend;
  const server = new McpServer(
    { name: "limitproof", version: VERSION },
    { capabilities: { tools: { listChanged: false } } },
  );
  server.registerTool(
    "run_code",
    {
      title: "Run code in a sandbox",
      description: describeRun(allowance),
      inputSchema: runInput(allowance),
      // The name of an image that the model makes up goes to a registry.
      annotations: {
        openWorldHint: allowance.images.length > 0 || allowance.profiles.some(({ limits }) => limits.network === null),
      },
    },
    (request, context) => run(backend, request, context),
  );
  server.registerTool(
    "read_artifact",
    {
      title: "Read a file that code made",
      description: "Returns a text file or an image that a call of run_code made or changed.",
      inputSchema: artifactInput,
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    async ({ executionId, path, offset }) =>
      artifactResult(await backend.artifact(executionId, path), offset, `${siteUrl}/executions/${executionId}`),
  );
  return server;
}
