import { deleteCookie } from "hono/cookie";
import { z } from "zod";
import { callerSchema, listOf, profileSchema } from "../../contract";
import { profilesFor } from "../../policy/resolve-terms";
import { VERSION } from "../../util/version";
import { cookieName } from "../gate";
import { defineRoute, type Route } from "../route";

export const sessionRoutes: Route[] = [
  defineRoute({
    name: "getSession",
    method: "GET",
    path: "/session",
    scope: "read",
    summary: "Who the token belongs to",
    response: z.object({ caller: callerSchema, version: z.string() }),
    handle: ({ caller }) => ({ caller, version: VERSION }),
  }),
  defineRoute({
    name: "signOut",
    method: "DELETE",
    path: "/session",
    scope: "read",
    summary: "Sign this browser out",
    response: [],
    statuses: { 204: "The cookie is cleared" },
    handle({ http, owner }) {
      deleteCookie(http, cookieName(owner));
      return http.body(null, 204);
    },
  }),
  defineRoute({
    name: "listProfiles",
    method: "GET",
    path: "/profiles",
    scope: "read",
    summary: "The profiles that a request may name",
    response: listOf(profileSchema),
    handle: ({ policy, caller }) => ({ items: profilesFor(policy, caller) }),
  }),
];
