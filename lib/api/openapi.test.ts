import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, it } from "vitest";
import { Client } from "../client";
import { openApiDocument } from "./openapi";
import { ROUTES } from "./routes";

const document = openApiDocument(ROUTES);
const operations = Object.values(document.paths).flatMap((methods) => Object.values(methods));

it("passes a validator as OpenAPI 3.1, with every reference resolved", async () => {
  const validator = new Validator();
  expect(await validator.validate(JSON.parse(JSON.stringify(document)))).toEqual({ valid: true });
  expect(validator.version).toBe("3.1");
  expect(() => validator.resolveRefs()).not.toThrow();
});

it("names each route once, and /health too", () => {
  const names = operations.map(({ operationId }) => operationId);
  expect(names.toSorted()).toEqual([...new Set(["getHealth", ...ROUTES.map(({ name }) => name)])].toSorted());
  expect(document.paths["/health"]?.get?.security).toEqual([]);
});

it("describes a request as it is sent, with its header", () => {
  const request = document.components.schemas.ExecutionRequest;
  expect(request).toMatchObject({ additionalProperties: false, properties: { wait: { default: true } } });
  expect(request?.required).toBeUndefined();
  expect(document.paths["/executions"]?.post?.parameters).toMatchObject([{ name: "Idempotency-Key", in: "header" }]);
});

it("has a method of the client for each operation", () => {
  const missing = ROUTES.map(({ name }) => name).filter((name) => !(name in Client.prototype));
  expect(missing).toEqual(["getPythonClient", "getOpenApi"]);
});
