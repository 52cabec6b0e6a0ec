import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { z } from "zod";
import type { Caller, Scope } from "../contract";
import type { BodyPermit } from "./large-bodies";
import type { Services } from "./services";

export interface ApiEnv {
  Bindings: HttpBindings;
  Variables: {
    caller: Caller;
    /** False once the token has been revoked or the browser has signed out, which a long stream must notice. */
    stillAllowed: () => boolean;
  };
}

export interface RouteCall<Query, Body> extends Services {
  caller: Caller;
  query: Query;
  body: Body;
  /** The fields that the body had as it was sent, before any default. */
  given: string[];
  /** A route that goes on waiting when it is done with its body disposes of this, to let the next large body in. */
  permit: BodyPermit;
  /** A part of the path, decoded. */
  param: (name: string) => string;
  http: Context<ApiEnv>;
}

export interface Route<Query = unknown, Body = unknown, Result = unknown> {
  /** Its operationId in the OpenAPI document. */
  name: string;
  method: "GET" | "POST" | "PUT" | "DELETE";
  /** Under /api/v1, with Hono's `:name` and `:name{.+}`. */
  path: string;
  scope: Scope;
  summary: string;
  query?: z.ZodType<Query>;
  /** What each optional header that it reads means. */
  headers?: Record<string, string>;
  body?: z.ZodType<Body>;
  /** It reads its body itself, as raw bytes. */
  takesBytes?: true;
  /** The schema of its JSON, or the media types of a Response that it makes itself. */
  response: z.ZodType<Result> | string[];
  /** The schema of each message, when it answers with a stream. */
  messages?: z.ZodType;
  /** What each status of success means, when that is not just 200. */
  statuses?: Record<number, string>;
  handle(call: RouteCall<Query, Body>): NoInfer<Result> | Response | Promise<NoInfer<Result> | Response>;
}

export function defineRoute<Query = undefined, Body = undefined, Result = never>(
  route: Route<Query, Body, Result>,
): Route {
  return route;
}
