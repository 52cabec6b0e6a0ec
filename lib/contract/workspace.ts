import { z } from "zod";

export const workspaceSchema = z
  .object({
    name: z.string(),
    caller: z.string().describe("The token that it belongs to"),
    fileCount: z.number(),
    sizeBytes: z.number(),
    createdAt: z.string(),
    usedAt: z.string(),
    expiresAt: z.string().describe("When it is deleted, unless a step uses it first"),
  })
  .meta({ id: "Workspace" });
export type Workspace = z.infer<typeof workspaceSchema>;
