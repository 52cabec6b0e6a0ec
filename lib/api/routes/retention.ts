import { retentionSchema } from "../../contract";
import { defineRoute, type Route } from "../route";

export const retentionRoutes: Route[] = [
  defineRoute({
    name: "getRetention",
    method: "GET",
    path: "/retention",
    scope: "admin",
    summary: "How long things are kept, and what applying the policy would delete",
    response: retentionSchema,
    handle: ({ retention }) => retention.view(Date.now()),
  }),
  defineRoute({
    name: "prune",
    method: "POST",
    path: "/retention/prune",
    scope: "admin",
    summary: "Apply the policy's retention to all that is stored, and delete what is past it",
    response: retentionSchema,
    async handle({ retention, workspaces, caller }) {
      await retention.applyPolicy(caller.name, Date.now());
      await workspaces.sweep();
      await retention.prune(Date.now());
      return retention.view(Date.now());
    },
  }),
];
