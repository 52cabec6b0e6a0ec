import { Ajv2020, type ValidateFunction } from "ajv/dist/2020";
import addFormats from "ajv-formats";
import type { OpenApiDocument } from "../../lib/api/openapi";

/** The document leaves objects open, for later versions. Closed, they also show up a field that it does not list. */
function closed<T>(value: T): T {
  return JSON.parse(JSON.stringify(value), (_key, node) =>
    node?.type === "object" && node.properties ? { additionalProperties: false, ...node } : node,
  );
}

/** Holds real responses against the OpenAPI document that a server gives. */
export class ApiDocument {
  private readonly ajv = addFormats(new Ajv2020({ strict: false, allErrors: true, code: { optimize: false } }));
  private readonly validators = new Map<object, ValidateFunction>();
  private readonly document: OpenApiDocument;

  constructor(document: OpenApiDocument) {
    this.document = closed(document);
    this.ajv.addSchema(this.document, "api");
  }

  get operations() {
    return Object.entries(this.document.paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({ path, method: method.toUpperCase(), ...operation })),
    );
  }

  operation(name: string) {
    return this.operations.find(({ operationId }) => operationId === name)!;
  }

  /** How the response departs from what is said of its operation. It uses up the body, or closes a stream. */
  async faultsOf(name: string, response: Response): Promise<string[]> {
    const { responses } = this.operation(name);
    const listed = responses[response.status] ?? responses[`${String(response.status)[0]}XX`];
    const said = listed?.$ref ? this.document.components.responses[listed.$ref.split("/").at(-1)!] : listed;
    const type = response.headers.get("content-type")?.split(";")[0];
    const schema = type === "application/json" && said?.content?.[type]?.schema;
    if (!schema) await response.body?.cancel();
    if (!said) return [`status ${response.status} is not listed`];
    if (type ? !said.content?.[type] : said.content) return [`type ${type} is not listed`];
    return schema ? this.faultsIn(await response.json(), schema) : [];
  }

  /** How a message departs from what is said of its operation's stream. */
  faultsOfMessage(name: string, message: unknown): string[] {
    return this.faultsIn(message, this.operation(name).responses[200]!.content!["text/event-stream"]!.schema!);
  }

  private faultsIn(value: unknown, schema: object): string[] {
    const validate =
      this.validators.get(schema) ?? this.ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"api#/')));
    this.validators.set(schema, validate);
    if (validate(value)) return [];
    return validate.errors!.map(
      ({ instancePath, message, params }) => `${instancePath} ${message} ${JSON.stringify(params)}`,
    );
  }
}
