import { z } from "zod";
import { listOf, replSchema, visibleOwner } from "../../contract";
import { ownerOf, ownerQuery } from "../owner";
import { defineRoute, type Route } from "../route";

export const replRoutes: Route[] = [
  defineRoute({
    name: "listRepls",
    method: "GET",
    path: "/repls",
    scope: "read",
    summary: "The REPLs that have a living interpreter",
    response: listOf(replSchema),
    handle: ({ runner, caller }) => ({ items: runner.repls.list(visibleOwner(caller)) }),
  }),
  defineRoute({
    name: "deleteRepl",
    method: "DELETE",
    path: "/repls/:name",
    scope: "run",
    summary: "End a REPL, and kill any step of it that runs or waits",
    query: z.strictObject(ownerQuery),
    response: [],
    statuses: { 204: "Its sandbox is gone" },
    async handle({ runner, caller, param, query, http }) {
      await runner.repls.remove(ownerOf(caller, query, "change"), param("name"), caller.name);
      return http.body(null, 204);
    },
  }),
];
