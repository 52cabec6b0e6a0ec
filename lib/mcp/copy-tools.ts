import type { McpServer } from "@modelcontextprotocol/server";
import { basename, posix } from "node:path";
import { z } from "zod";
import type { Client } from "../client";
import { copyIn, copyOut, describeCopied } from "../copy/copy";
import type { SharedFolder } from "../copy/shared-folder";
import { inWorkspace } from "../present/models/paths";
import { workspace } from "./file-tools";
import { said } from "./pages";

/** For a model, which cannot type out a file. Only a server on the user's own machine has these. */
export function registerCopyTools(server: McpServer, client: Client, folder: SharedFolder): void {
  const local = z.string().describe(`On the user's machine, below ${folder.root}`);
  server.registerTool(
    "copy_in",
    {
      title: "Copy the user's file into a workspace",
      description:
        "Copies a file or a folder of any size from the user's machine into a workspace, for run_code to use.",
      inputSchema: z.strictObject({
        path: local,
        workspace,
        to: z.string().optional().describe("Its path in the workspace; by default its own name"),
      }),
      annotations: { openWorldHint: false, idempotentHint: true },
    },
    async ({ path, workspace, to }, { mcpReq: { signal } }) => {
      const source = await folder.toRead(path);
      const target = inWorkspace(to ?? basename(path === "." ? "" : path));
      const copied = await copyIn({ client, workspace, signal, guard: folder }, source, target);
      return said(describeCopied(copied, `/tmp/${target} of workspace ${workspace}`));
    },
  );
  server.registerTool(
    "copy_out",
    {
      title: "Copy a workspace's file to the user",
      description: "Copies a file or a folder of any size from a workspace to the user's machine.",
      inputSchema: z.strictObject({
        workspace,
        path: z.string().describe("In the workspace"),
        to: local.optional(),
        overwrite: z.boolean().default(false).describe("Replace files that the user already has"),
      }),
      annotations: { openWorldHint: false, destructiveHint: true },
    },
    async ({ workspace, path, to, overwrite }, { mcpReq: { signal } }) => {
      const source = inWorkspace(path);
      const target = await folder.toWrite(to ?? (posix.basename(source) || workspace));
      return said(
        describeCopied(await copyOut({ client, workspace, signal, guard: folder }, source, target, overwrite), target),
      );
    },
  );
}
