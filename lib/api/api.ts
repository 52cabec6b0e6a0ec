import { Hono, type Context } from "hono";
import type { Site } from "../access/site";
import { LimitproofError, parseInput } from "../contract";
import { errorResponse } from "./error-response";
import { API_ROOT, gate } from "./gate";
import { LargeBodies, type BodyPermit } from "./large-bodies";
import { mcpEndpoint } from "./mcp-endpoint";
import { readJson } from "./read-json";
import { readQuery } from "./read-query";
import { requireScope } from "./require-scope";
import type { ApiEnv, Route } from "./route";
import { ROUTES } from "./routes";
import type { Services } from "./services";

/** It does not await the route's result, since its frame would keep the body in memory for that long. */
async function call(route: Route, services: Services, http: Context<ApiEnv>, permit: BodyPermit): Promise<unknown> {
  const { caller } = http.var;
  requireScope(caller, route.scope);
  const query = route.query && readQuery(route.query, http.req.queries());
  const sent = route.body && (await readJson(http.env.incoming, permit));
  const body = route.body && parseInput(route.body, sent);
  return route.handle({
    ...services,
    caller,
    query,
    body,
    given: Object.keys(sent ?? {}),
    permit,
    http,
    param: (name) => http.req.param(name) ?? "",
  });
}

/** The one wrapper of every route: authorise, parse, call, answer. */
async function answer(route: Route, services: Services, http: Context<ApiEnv>, bodies: LargeBodies): Promise<Response> {
  using permit = bodies.permitFor(http.var.caller.name, http.env.outgoing);
  const result = await call(route, services, http, permit);
  return result instanceof Response ? result : http.json(result);
}

/** Everything that the server answers, behind the gate. What is not the API goes to `pages`. */
export function createApi(
  services: Services,
  site: Site,
  pages: (http: Context<ApiEnv>) => Promise<Response>,
): Hono<ApiEnv> {
  // Routes match the path as sent: decoded, it could hold a line break, which their patterns do not cross.
  const app = new Hono<ApiEnv>({ getPath: (request) => new URL(request.url).pathname });
  const bodies = new LargeBodies();
  app.onError((error) => errorResponse(error, services.log));
  app.use(gate(services, site));
  for (const route of ROUTES)
    app.on(route.method, API_ROOT + route.path, (http) => answer(route, services, http, bodies));
  for (const { path } of ROUTES) {
    const methods = ROUTES.filter((route) => route.path === path).map((route) => route.method);
    app.all(API_ROOT + path, (http) => {
      http.env.outgoing.setHeader("allow", methods.join(", "));
      throw new LimitproofError("method-not-allowed", `This path takes ${methods.join(" and ")}`);
    });
  }
  // Every token has the metrics scope, which is all that this needs.
  const { metrics } = services;
  app.get("/metrics", async (http) => http.body(await metrics.text(), 200, { "content-type": metrics.contentType }));
  app.all("/mcp", mcpEndpoint(services, site, bodies));
  app.all("/api/*", () => {
    throw new LimitproofError("not-found", `There is no such route; ${API_ROOT}/openapi.json lists them`);
  });
  app.get("*", pages);
  app.notFound(() =>
    errorResponse(
      new LimitproofError("not-found", `There is no such route; the API is under ${API_ROOT}`),
      services.log,
    ),
  );
  return app;
}
