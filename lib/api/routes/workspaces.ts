import { z } from "zod";
import { listOf, visibleOwner, workspaceFileSchema, workspaceSchema } from "../../contract";
import type { WorkspaceKey } from "../../store/workspace-writes";
import { WorkspaceFiles } from "../../workspaces/workspace-files";
import { DOWNLOAD_TYPES, downloadHeaders } from "../download-headers";
import { ownerOf, ownerQuery } from "../owner";
import { defineRoute, type Route, type RouteCall } from "../route";

const FILE = "/workspaces/:name/files/:path{.+}";
const query = z.strictObject(ownerQuery);

function keyOf(
  { caller, query, param }: RouteCall<{ caller?: string }, undefined>,
  use: "read" | "change",
): WorkspaceKey {
  return { caller: ownerOf(caller, query, use), name: param("name") };
}

/** Reads a piece only when the last has been sent. */
function streamOf(chunks: AsyncGenerator<Buffer>): ReadableStream<Uint8Array> {
  return new ReadableStream({
    async pull(controller) {
      const next = await chunks.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
  });
}

export const workspaceRoutes: Route[] = [
  defineRoute({
    name: "listWorkspaces",
    method: "GET",
    path: "/workspaces",
    scope: "read",
    summary: "Workspaces, most recently used first",
    response: listOf(workspaceSchema),
    handle: async ({ workspaces, caller }) => ({ items: await workspaces.list(visibleOwner(caller)) }),
  }),
  defineRoute({
    name: "deleteWorkspace",
    method: "DELETE",
    path: "/workspaces/:name",
    scope: "run",
    summary: "Delete a workspace and its files",
    query,
    response: [],
    statuses: { 204: "It is gone" },
    async handle(call) {
      const { caller, name } = keyOf(call, "change");
      await call.workspaces.remove(caller, name);
      return call.http.body(null, 204);
    },
  }),
  defineRoute({
    name: "listFiles",
    method: "GET",
    path: "/workspaces/:name/files",
    scope: "read",
    summary: "The files, links and folders of a workspace, by path",
    query: query.extend({
      under: z.string().min(1).optional().describe("Only this file, or what is in this folder"),
      depth: z.coerce.number().int().min(1).optional().describe("1 leaves out what is in other folders"),
    }),
    response: listOf(workspaceFileSchema),
    handle: async (call) => ({ items: await new WorkspaceFiles(call).list(keyOf(call, "read"), call.query) }),
  }),
  defineRoute({
    name: "getFile",
    method: "GET",
    path: FILE,
    scope: "read",
    summary: "The bytes of a file, as the last step left it",
    query,
    response: DOWNLOAD_TYPES,
    async handle(call) {
      const { file, chunks } = await new WorkspaceFiles(call).read(keyOf(call, "read"), call.param("path"));
      const headers = { ...downloadHeaders(file.path), "content-length": String(file.sizeBytes) };
      return new Response(streamOf(chunks), { headers });
    },
  }),
  defineRoute({
    name: "putFile",
    method: "PUT",
    path: FILE,
    scope: "run",
    summary: "Store the body as a file, and make the workspace if need be. It waits for a step that is running",
    query: query.extend({
      mode: z
        .string()
        .regex(/^0?[0-7]{3}$/, "must be in octal; try 755")
        .optional()
        .describe("In octal, such as 755"),
    }),
    takesBytes: true,
    response: workspaceFileSchema,
    async handle(call) {
      const { param, query, http, permit } = call;
      const key = keyOf(call, "change");
      const sizeBytes = Number(http.req.header("content-length") ?? NaN);
      async function* chunks(): AsyncGenerator<Buffer> {
        // A token's large uploads take turns, so that they cannot fill the disk together.
        await permit.toReceive(Number.isNaN(sizeBytes) ? Infinity : sizeBytes);
        // A refusal must still reach the sender, so it leaves the connection open.
        yield* http.env.incoming.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>;
      }
      const mode = query.mode === undefined ? undefined : parseInt(query.mode, 8);
      const upload = {
        path: param("path"),
        chunks: chunks(),
        sizeBytes: sizeBytes || 0,
        mode,
        signal: http.req.raw.signal,
      };
      return new WorkspaceFiles(call).write(key, upload);
    },
  }),
  defineRoute({
    name: "deleteFile",
    method: "DELETE",
    path: FILE,
    scope: "run",
    summary: "Delete a file, a link, or a folder with all that is in it",
    query,
    response: [],
    statuses: { 204: "It is gone" },
    async handle(call) {
      await new WorkspaceFiles(call).remove(keyOf(call, "change"), call.param("path"), call.http.req.raw.signal);
      return call.http.body(null, 204);
    },
  }),
];
