import { z } from "zod";
import { hasScope, LimitproofError, listOf, nameSchema, visibleOwner, workspaceSchema } from "../../contract";
import { defineRoute, type Route } from "../route";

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
    query: z.strictObject({ caller: nameSchema.optional().describe("For an admin: the token that it belongs to") }),
    response: [],
    statuses: { 204: "It is gone" },
    async handle({ workspaces, caller, param, query: { caller: owner = caller.name }, http }) {
      if (owner !== caller.name && !hasScope(caller, "admin")) {
        throw new LimitproofError("forbidden", "caller: only an admin may delete another token's workspace");
      }
      await workspaces.remove(owner, param("name"));
      return http.body(null, 204);
    },
  }),
];
