import { z } from "zod";
import { openApiDocument, type OpenApiDocument } from "../openapi";
import { defineRoute, type Route } from "../route";

/** `table` is asked for later, since this route is in it. */
export function openApiRoute(table: () => Route[]): Route {
  let document: OpenApiDocument | undefined;
  return defineRoute({
    name: "getOpenApi",
    method: "GET",
    path: "/openapi.json",
    scope: "read",
    summary: "This API, as an OpenAPI 3.1 document",
    response: z.looseObject({ openapi: z.string() }),
    handle: () => ({ ...(document ??= openApiDocument(table())) }),
  });
}
