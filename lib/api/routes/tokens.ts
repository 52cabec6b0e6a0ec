import { allowanceSchema, issuedTokenSchema, listOf, tokenRequestSchema, tokenSchema } from "../../contract";
import { allowanceOf } from "../../policy/allowance";
import { defineRoute, type Route } from "../route";

export const tokenRoutes: Route[] = [
  defineRoute({
    name: "getAllowance",
    method: "GET",
    path: "/allowance",
    scope: "read",
    summary: "What this token may ask for, and the caps that apply to it",
    response: allowanceSchema,
    handle: ({ policy, caller }) => allowanceOf(policy, caller),
  }),
  defineRoute({
    name: "listTokens",
    method: "GET",
    path: "/tokens",
    scope: "admin",
    summary: "Every named token, revoked ones included, without secrets",
    response: listOf(tokenSchema),
    handle: ({ access }) => ({ items: access.list() }),
  }),
  defineRoute({
    name: "createToken",
    method: "POST",
    path: "/tokens",
    scope: "admin",
    summary: "Make a token, under a name that none has had",
    body: tokenRequestSchema,
    response: issuedTokenSchema,
    statuses: { 201: "The token, with its secret" },
    async handle({ access, body, caller, http, log }) {
      const token = await access.create(body, caller.name);
      log.info({ ...body, by: caller.name }, "token created");
      http.status(201);
      return token;
    },
  }),
  defineRoute({
    name: "getMcpToken",
    method: "POST",
    path: "/mcp-token",
    scope: "admin",
    summary: "The run token that `limitproof mcp` acts as, made if need be",
    response: issuedTokenSchema,
    handle: ({ access, dataDir, caller }) => access.mcpToken(dataDir, caller.name),
  }),
  defineRoute({
    name: "rotateToken",
    method: "POST",
    path: "/tokens/:name/rotate",
    scope: "admin",
    summary: "Replace a token's secret. It keeps its executions and workspaces",
    response: issuedTokenSchema,
    async handle({ access, param, caller, log }) {
      const token = await access.rotate(param("name"));
      log.info({ name: token.name, by: caller.name }, "token rotated");
      return token;
    },
  }),
  defineRoute({
    name: "revokeToken",
    method: "DELETE",
    path: "/tokens/:name",
    scope: "admin",
    summary: "Revoke a token for good, and kill what it is running",
    response: tokenSchema,
    async handle({ access, store, runner, param, caller, log }) {
      const token = await access.revoke(param("name"), caller.name);
      log.info({ name: token.name, by: caller.name }, "token revoked");
      const running = store.recorder.unfinished().filter(({ execution }) => execution.caller === token.name);
      await Promise.all(running.map(({ execution }) => runner.kill(execution.id, caller.name)));
      await runner.repls.endAll({ outcome: "killed", by: caller.name }, token.name);
      return token;
    },
  }),
];
