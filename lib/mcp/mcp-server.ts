import { McpServer, type CallToolResult, type ServerContext } from "@modelcontextprotocol/server";
import { z } from "zod";
import { languageSchema, LIMITS, mapLimitsWith, type ExecutionRequest, type Offer } from "../contract";
import { describeRun } from "../present/models/describe-run";
import { VERSION } from "../util/version";
import type { Backend } from "./backend";
import { READS, registerFileTools } from "./file-tools";
import { artifactPage, said, textPage } from "./pages";
import { outputOf, OUTPUTS, runResult } from "./run-result";

/** Clients that time out a call start again at each notice of progress. */
const PROGRESS_MS = 5000;

/** Plain types, which every model's tool calling takes. The API's own schema then checks the request in full. */
function runInput({ profiles, images }: Offer): z.ZodType<ExecutionRequest> {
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
    code: z.string().describe("The whole program, or one step of a REPL"),
    language: languageSchema.optional().describe("By default python"),
    repl: z.string().optional().describe("A name that you choose, to keep variables for later calls"),
    files: z.array(file).optional().describe("Put in the working folder first, at relative paths"),
    stdin: z.string().optional(),
    env: z.record(z.string(), z.string()).optional(),
    workspace: z.string().optional().describe("A name that you choose, to keep files for later calls"),
    profile: z
      .string()
      .optional()
      .describe(`By default ${profiles[0]?.name ?? "strict"}`),
    image: z
      .string()
      .optional()
      .describe(images.length > 0 ? `Instead of the profile's: ${images.join(", ")}` : "Leave this out"),
    labels: z.record(z.string(), z.string()).optional().describe("For the user to find this run by"),
    limits: z.strictObject(limits).optional(),
    timeoutMs: z.number().optional(),
  }) as z.ZodType<ExecutionRequest>;
}

const executionId = z.string().describe("From the result of run_code");
const offset = z.int().min(0).default(0).describe("In characters");

async function run(backend: Backend, request: ExecutionRequest, { mcpReq }: ServerContext): Promise<CallToolResult> {
  const { signal, _meta: { progressToken } = {} } = mcpReq;
  // The API's own default is strict, which a token may not have. To name any would override a REPL's.
  const first = backend.offer.profiles[0]?.name ?? "strict";
  const { id, finished } = await backend.start(first === "strict" ? request : { profile: first, ...request });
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
  const { offer, siteUrl } = backend;
  const server = new McpServer(
    { name: "limitproof", version: VERSION },
    { capabilities: { tools: { listChanged: false } } },
  );
  server.registerTool(
    "run_code",
    {
      title: "Run code in a sandbox",
      description: describeRun(offer),
      inputSchema: runInput(offer),
      // The name of an image that the model makes up goes to a registry.
      annotations: {
        openWorldHint: offer.images.length > 0 || offer.profiles.some(({ limits }) => limits.network?.mode !== "none"),
      },
    },
    (request, context) => run(backend, request, context),
  );
  server.registerTool(
    "read_artifact",
    {
      title: "Read a file that code made",
      description: "Returns a text file or an image that a call of run_code made or changed.",
      inputSchema: z.strictObject({ executionId, path: z.string(), offset }),
      annotations: READS,
    },
    async ({ executionId, path, offset }) =>
      artifactPage(await backend.artifact(executionId, path), offset, `${siteUrl}/executions/${executionId}`),
  );
  server.registerTool(
    "read_output",
    {
      title: "Read output that was cut",
      description: "Returns a page of the stored output of a call of run_code.",
      inputSchema: z.strictObject({ executionId, output: z.enum(OUTPUTS).default("stdout"), offset }),
      annotations: READS,
    },
    async ({ executionId, output, offset }) => textPage(outputOf(await backend.execution(executionId), output), offset),
  );
  server.registerTool(
    "end_repl",
    {
      title: "End a REPL",
      description: "Ends a REPL, and drops its variables. Its workspace stays.",
      inputSchema: z.strictObject({ repl: z.string() }),
      annotations: { openWorldHint: false },
    },
    ({ repl }) => backend.endRepl(repl).then(() => said("It has ended.")),
  );
  registerFileTools(server, backend);
  return server;
}
