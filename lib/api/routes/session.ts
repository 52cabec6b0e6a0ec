import { z } from "zod";
import { callerSchema, listOf, profileSchema } from "../../contract";
import { profilesFor } from "../../policy/apply-policy";
import { VERSION } from "../../util/version";
import { signOut } from "../browser-sign-in";
import { defineRoute, type Route } from "../route";

export const sessionRoutes: Route[] = [
  defineRoute({
    name: "getSession",
    method: "GET",
    path: "/session",
    scope: "read",
    summary: "Who the token belongs to",
    response: z.object({
      caller: callerSchema,
      version: z.string(),
      exportKey: z.string().describe("The public key that signs this server's exports"),
    }),
    handle: ({ caller, signer }) => ({ caller, version: VERSION, exportKey: signer.publicKey }),
  }),
  defineRoute({
    name: "signOut",
    method: "DELETE",
    path: "/session",
    scope: "read",
    summary: "Sign this browser out",
    response: [],
    statuses: { 204: "The sign-in has ended on the server, and the cookie is cleared" },
    async handle(call) {
      await signOut(call.http, call);
      return call.http.body(null, 204);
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
