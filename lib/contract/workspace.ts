import { z } from "zod";

export const workspaceSchema = z
  .object({
    name: z.string(),
    caller: z.string().describe("The token that it belongs to"),
    fileCount: z.number(),
    sizeBytes: z.number(),
    createdAt: z.string(),
    usedAt: z.string(),
    expiresAt: z.string().describe("When it is deleted, unless a step uses it first or retention holds it"),
  })
  .meta({ id: "Workspace" });
export type Workspace = z.infer<typeof workspaceSchema>;

export const workspaceFileSchema = z
  .object({
    path: z.string(),
    type: z.enum(["file", "link", "folder"]),
    sizeBytes: z.number(),
    mode: z.string().describe("In octal, such as 644"),
    modifiedAt: z.string(),
    sha256: z.string().nullable().describe("Of a file's bytes"),
    target: z.string().nullable().describe("Of a link, which is never followed outside a sandbox"),
  })
  .meta({ id: "WorkspaceFile" });
export type WorkspaceFile = z.infer<typeof workspaceFileSchema>;

export const workspaceStatusSchema = z.enum(["new", "expired", "kept"]);

/** For a reader who may have counted on earlier files. */
export const WORKSPACE_NOTES = {
  new: "The workspace is new, so this step started with no earlier files.",
  expired: "The workspace had expired for want of use, so this step started without its earlier files.",
} as const;

export function workspaceNote(status: z.infer<typeof workspaceStatusSchema> | null): string | undefined {
  return status === null || status === "kept" ? undefined : WORKSPACE_NOTES[status];
}
