import type { McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { formatBytes, plural, type WorkspaceFile } from "../contract";
import { inWorkspace } from "../present/models/paths";
import type { Backend } from "./backend";
import { filePage, said } from "./pages";

const LISTED = { files: 200, chars: 20_000 };
export const READS = { readOnlyHint: true, openWorldHint: false };

export const workspace = z.string().describe("The workspace's name, as in run_code");
const path = z.string().describe("Below the working folder");

function lineOf({ path, type, sizeBytes, target }: WorkspaceFile): string {
  const detail = { file: formatBytes(sizeBytes), folder: "folder", link: `link to ${JSON.stringify(target)}` };
  return `${JSON.stringify(path)} (${detail[type]})`;
}

function listing(files: WorkspaceFile[], offset: number): string {
  let chars = 0;
  const lines = files
    .slice(offset, offset + LISTED.files)
    .map(lineOf)
    .filter((line, index) => (chars += line.length) < LISTED.chars || index === 0);
  const next = offset + lines.length;
  const more =
    next < files.length ? [`[${plural(files.length - next, "entry", "entries")} more; pass offset ${next}.]`] : [];
  return [...lines, ...more].join("\n") || "There is nothing here.";
}

export function registerFileTools(server: McpServer, backend: Backend): void {
  server.registerTool(
    "list_files",
    {
      title: "List a workspace's files",
      description: "Lists what a workspace holds, or one of its folders.",
      inputSchema: z.strictObject({
        workspace,
        path: path.optional(),
        depth: z.int().min(1).default(2).describe("How many levels of folders"),
        offset: z.int().min(0).default(0),
      }),
      annotations: READS,
    },
    async ({ workspace, path = "", depth, offset }) =>
      said(listing(await backend.listFiles(workspace, { under: inWorkspace(path) || undefined, depth }), offset)),
  );
  server.registerTool(
    "read_file",
    {
      title: "Read a workspace's file",
      description: "Returns an image, or a page of a text file, from a workspace.",
      inputSchema: z.strictObject({ workspace, path, offset: z.int().min(0).default(0).describe("In bytes") }),
      annotations: READS,
    },
    async ({ workspace, path, offset }) => filePage(await backend.readFile(workspace, inWorkspace(path)), offset),
  );
  server.registerTool(
    "write_file",
    {
      title: "Write a workspace's file",
      description: "Makes or replaces a file in a workspace, and makes the workspace if need be.",
      inputSchema: z.strictObject({ workspace, path, content: z.string().describe("Text") }),
      annotations: { openWorldHint: false, idempotentHint: true },
    },
    async ({ workspace, path, content }, { mcpReq }) =>
      said(
        `Wrote ${lineOf(await backend.writeFile(workspace, inWorkspace(path), Buffer.from(content), mcpReq.signal))}.`,
      ),
  );
}
