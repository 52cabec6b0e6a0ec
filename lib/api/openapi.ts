import { STATUS_CODES } from "node:http";
import { z } from "zod";
import { ERROR_STATUS, errorBodySchema } from "../contract";
import { VERSION } from "../util/version";
import { API_ROOT } from "./gate";
import type { Route } from "./route";

type JsonSchema = z.core.JSONSchema.JSONSchema;

interface Content {
  content?: Record<string, { schema?: JsonSchema }>;
}

export interface Operation {
  operationId: string;
  summary: string;
  description?: string;
  tags: string[];
  security: Record<string, string[]>[];
  parameters?: { name: string; in: string; required: boolean; description?: string; schema: JsonSchema }[];
  requestBody?: Content & { required: boolean };
  responses: Record<string, Content & { description?: string; $ref?: string }>;
}

export interface OpenApiDocument {
  openapi: string;
  info: { title: string; version: string; description: string };
  servers: { url: string }[];
  /** By path, then by method. */
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, JsonSchema>; responses: Operation["responses"]; securitySchemes: object };
}

const PARAMETER = /:(\w+)(\{[^}]*\})?/g;
const SCHEMAS = "#/components/schemas/";

/** Turns zod schemas into JSON Schema, and gathers those that have an id. */
class Schemas {
  readonly named: Record<string, JsonSchema> = {};

  /** Always the input side: there an answer's objects stay open, as they must, since later versions add fields. */
  convert(schema: z.ZodType): JsonSchema {
    // Wrapped, so that a schema with an id becomes a reference even at the root.
    const whole = z.toJSONSchema(z.object({ root: schema }), { io: "input" });
    const text = JSON.stringify(whole).replaceAll('"#/$defs/', `"${SCHEMAS}`);
    const { $defs = {}, properties } = JSON.parse(text) as JsonSchema;
    for (const [name, { id, ...definition }] of Object.entries($defs)) this.named[name] = definition;
    return properties?.root as JsonSchema;
  }

  json(schema: z.ZodType): Content {
    return { content: { "application/json": { schema: this.convert(schema) } } };
  }
}

function parameters({ path, query, headers = {} }: Route, schemas: Schemas): Operation["parameters"] {
  const text = { type: "string" } as const;
  const { properties = {}, required = [] } = query ? schemas.convert(query) : {};
  return [
    ...[...path.matchAll(PARAMETER)].map(([, name = ""]) => ({ name, in: "path", required: true, schema: text })),
    ...Object.entries(properties as Record<string, JsonSchema>).map(([name, { description, ...schema }]) => ({
      name,
      in: "query",
      required: required.includes(name),
      description,
      schema,
    })),
    ...Object.entries(headers).map(([name, description]) => ({
      name,
      in: "header",
      required: false,
      description,
      schema: text,
    })),
  ];
}

const ERRORS = { "4XX": { $ref: "#/components/responses/Refusal" }, "5XX": { $ref: "#/components/responses/Failure" } };

function operation(route: Route, schemas: Schemas): Operation {
  const { name, summary, scope, path, body, response, messages, statuses = { 200: "OK" } } = route;
  const media = messages ? { schema: schemas.convert(messages) } : {};
  const content = Array.isArray(response)
    ? response.length > 0 && { content: Object.fromEntries(response.map((type) => [type, media])) }
    : schemas.json(response);
  const successes = Object.entries(statuses).map(([status, description]) => [status, { description, ...content }]);
  return {
    operationId: name,
    summary,
    description: `Needs the \`${scope}\` scope${scope === "admin" ? "" : " or a wider one"}.`,
    tags: [path.split(/[/.]/)[1] ?? ""],
    security: [{ token: [scope] }],
    parameters: parameters(route, schemas),
    requestBody: route.takesBytes
      ? { required: true, content: { "application/octet-stream": {} } }
      : body && { required: true, ...schemas.json(body) },
    responses: { ...(Object.fromEntries(successes) as Operation["responses"]), ...ERRORS },
  };
}

/** The gate answers this itself, so it is in no table. */
function health(schemas: Schemas): Operation {
  return {
    operationId: "getHealth",
    summary: "Answers once the server is serving, with 507 while its disk is full. Needs no token",
    tags: ["health"],
    security: [],
    responses: { 200: { description: "OK", ...schemas.json(z.object({ status: z.literal("ok") })) }, ...ERRORS },
  };
}

function errors(hundreds: number, schemas: Schemas): Operation["responses"][string] {
  const lines = Object.entries(ERROR_STATUS)
    .filter(([, status]) => Math.floor(status / 100) === hundreds)
    .map(([code, status]) => `- ${status} ${STATUS_CODES[status]}: \`${code}\``);
  return { description: `\`error.code\` by status:\n\n${lines.join("\n")}`, ...schemas.json(errorBodySchema) };
}

/** Made from the schemas that validate requests and type answers, so that it cannot drift from them. */
export function openApiDocument(routes: readonly Route[]): OpenApiDocument {
  const schemas = new Schemas();
  const paths: OpenApiDocument["paths"] = { "/health": { get: health(schemas) } };
  for (const route of routes) {
    (paths[route.path.replace(PARAMETER, "{$1}")] ??= {})[route.method.toLowerCase()] = operation(route, schemas);
  }
  return {
    openapi: "3.1.0",
    info: {
      title: "limitproof",
      version: VERSION,
      description:
        "Run unread code in Docker sandboxes, with proof that the kernel enforces each limit. " +
        "Later versions may add routes, fields and values of enums.",
    },
    servers: [{ url: API_ROOT }],
    paths,
    components: {
      responses: { Refusal: errors(4, schemas), Failure: errors(5, schemas) },
      schemas: schemas.named,
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
    },
  };
}
