import type { OpenApiDocument, Operation } from "../../lib/api/openapi";

type Schema = OpenApiDocument["components"]["schemas"][string];
type Side = "request" | "response";

/** A line for each thing that a caller of this schema can rely on. `demands` gathers the fields that it must send. */
class Walk {
  readonly offers = new Set<string>();
  readonly demands = new Set<string>();

  constructor(private readonly named: Record<string, Schema>) {}

  schema(schema: Schema | boolean | undefined, at: string, side: Side): void {
    this.offers.add(at);
    if (typeof schema !== "object") return;
    const { $ref, type, anyOf = [], oneOf = [], allOf = [], properties = {}, required = [] } = schema;
    const inner = (child: unknown, where: string): void => this.schema(child as Schema, where, side);
    if ($ref) inner(this.named[$ref.split("/").at(-1) ?? ""], at);
    for (const branch of [...anyOf, ...oneOf, ...allOf]) inner(branch, at + tagOf(branch));
    for (const name of [type ?? []].flat()) this.offers.add(`${at} can be ${name}`);
    for (const value of schema.enum ?? ("const" in schema ? [schema.const] : []))
      this.offers.add(`${at} can be ${JSON.stringify(value)}`);
    for (const [name, child] of Object.entries(properties)) inner(child, `${at}.${name}`);
    for (const name of required) {
      if (side === "request") this.demands.add(`${at}\n${at}.${name}`);
      else this.offers.add(`${at}.${name} is always present`);
    }
    if (schema.items) inner(schema.items, `${at}[]`);
    if (typeof schema.additionalProperties === "object") inner(schema.additionalProperties, `${at}.*`);
  }

  operation({ operationId, security, parameters = [], requestBody, responses }: Operation, at: string): void {
    const scope = security[0]?.token?.[0] ?? "none";
    const scopes = ["none", "metrics", "read", "run", "admin"];
    for (const each of scopes.slice(scopes.indexOf(scope))) this.offers.add(`${at} is open to scope ${each}`);
    this.offers.add(at).add(`${at} is named ${operationId}`);
    for (const { name, in: place, required, schema } of parameters) {
      this.schema(schema, `${at} ${place} ${name}`, "request");
      if (required) this.demands.add(`${at}\n${at} ${place} ${name}`);
    }
    if (requestBody) this.schema(requestBody.content?.["application/json"]?.schema, `${at} body`, "request");
    for (const [status, { content = {} }] of Object.entries(responses)) {
      this.offers.add(`${at} ${status}`);
      for (const [type, { schema }] of Object.entries(content))
        this.schema(schema, `${at} ${status} ${type}`, "response");
    }
  }
}

/** Tells the branches of a tagged union apart, so that one's fields cannot stand in for another's. */
function tagOf({ properties = {} }: Schema): string {
  const tag = Object.values(properties).find((field) => typeof field === "object" && "const" in field);
  return tag ? `<${JSON.stringify((tag as Schema).const)}>` : "";
}

function walk({ paths, components }: OpenApiDocument): Walk {
  const found = new Walk(components.schemas);
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, operation] of Object.entries(methods))
      found.operation(operation, `${method.toUpperCase()} ${path}`);
  }
  // Generated clients name their types after these.
  for (const name of Object.keys(components.schemas)) found.offers.add(`schema ${name}`);
  for (const { description = "", content } of Object.values(components.responses)) {
    for (const [line] of description.matchAll(/^- .*/gm)) found.offers.add(`error ${line.slice(2)}`);
    found.schema(content?.["application/json"]?.schema, "error", "response");
  }
  return found;
}

/** What a caller written against `promised` would miss in `current`. Additions break nothing. */
export function brokenApiPromises(promised: OpenApiDocument, current: OpenApiDocument): string[] {
  const [before, after] = [walk(promised), walk(current)];
  const dropped = [...before.offers].filter((offer) => !after.offers.has(offer)).map((offer) => `dropped: ${offer}`);
  const demanded = [...after.demands]
    .filter((demand) => !before.demands.has(demand))
    .map((demand) => demand.split("\n"))
    // A new optional object may require what it likes.
    .filter(([parent = ""]) => before.offers.has(parent))
    .map(([, field]) => `now required: ${field}`);
  return [...dropped, ...demanded];
}
