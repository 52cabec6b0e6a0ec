import { randomUUID } from "node:crypto";
import { finished } from "node:stream";
import type { Context, Handler } from "hono";
import { z } from "zod";
import type { Site } from "../access/site";
import { LimitproofError } from "../contract";
import type { LargeBodies } from "./large-bodies";
import { mcpBackend } from "./mcp-backend";
import { readJson } from "./read-json";
import { requireScope } from "./require-scope";
import type { ApiEnv } from "./route";
import type { Services } from "./services";

const SESSION = "mcp-session-id";
const requestId = z.union([z.string(), z.number()]);
const call = z.object({ method: z.literal("tools/call"), id: requestId });
const cancellation = z.object({ method: z.literal("notifications/cancelled"), params: z.object({ requestId }) });
const opening = z.object({ method: z.literal("initialize") });

/**
 * MCP over streamable HTTP, with a fresh server for each request. A client of the 2026 protocol cancels by hanging up.
 * An earlier one sends a second request, so it is given a session id, whose one use is to tell its calls from others'.
 */
export function mcpEndpoint(services: Services, site: Site, bodies: LargeBodies): Handler<ApiEnv> {
  const calls = new Map<string, AbortController>();

  const followCancellation = (http: Context<ApiEnv>, message: unknown): AbortSignal => {
    const ended = new AbortController();
    const { outgoing } = http.env;
    if (outgoing.closed) ended.abort();
    outgoing.once("close", () => ended.abort());
    const session = http.req.header(SESSION);
    if (session === undefined || ended.signal.aborted) return ended.signal;

    const keyOf = (id: string | number): string => JSON.stringify([http.var.caller.name, session, id]);
    const [started, cancelled] = [call.safeParse(message).data, cancellation.safeParse(message).data];
    if (cancelled) calls.get(keyOf(cancelled.params.requestId))?.abort();
    if (started) {
      calls.set(keyOf(started.id), ended);
      ended.signal.addEventListener("abort", () => calls.delete(keyOf(started.id)));
    }
    return ended.signal;
  };

  return async (http) => {
    const { caller } = http.var;
    requireScope(caller, "run");
    if (http.req.method !== "POST") {
      http.env.outgoing.setHeader("allow", "POST");
      throw new LimitproofError("method-not-allowed", "This is MCP over streamable HTTP, and takes POST");
    }
    // The SDK keeps a call's body until it has answered, so the permit lasts that long too.
    const permit = bodies.permitFor(caller.name, http.env.outgoing);
    const parsedBody = await readJson(http.env.incoming, permit).finally(() => {
      permit.parsed();
      finished(http.env.outgoing, permit[Symbol.dispose]);
    });
    const signal = followCancellation(http, parsedBody);
    // Loaded for the first call, so that a server with no MCP clients never pays for it.
    const [{ createMcpHandler }, { createMcpServer }] = await Promise.all([
      import("@modelcontextprotocol/server"),
      import("../mcp/mcp-server"),
    ]);
    const backend = await mcpBackend(services, caller, site.publicUrl?.origin ?? new URL(http.req.url).origin);
    if (signal.aborted) return http.body(null, 202);

    // A stream has keep-alives, without which a proxy would cut a long run off.
    const handler = createMcpHandler(() => createMcpServer(backend), { responseMode: "sse" });
    const request = new Request(http.req.url, { method: "POST", headers: http.req.raw.headers, signal });
    // A Request follows its signal only for as long as something holds the Request.
    signal.addEventListener("abort", () => request);
    if (opening.safeParse(parsedBody).success) http.env.outgoing.setHeader(SESSION, randomUUID());
    return handler.fetch(request, { parsedBody });
  };
}
