import { expect, it } from "vitest";
import { executionRequestSchema, MIB, type ExecutionRequest } from "../../contract";
import { termsOf, withTerms } from "./terms";

const parse = (request: ExecutionRequest) => executionRequestSchema.parse({ code: "", repl: "r", ...request });
const TERMS = termsOf(parse({ language: "node", workspace: "w", limits: { memory: "64m", pids: 20 } }));
const step = (request: ExecutionRequest, canChange = false) =>
  withTerms(parse(request), Object.keys(request), TERMS, canChange);

it.each<ExecutionRequest>([{}, { language: "node", profile: "strict" }, { limits: { pids: 20 }, allowUnenforced: [] }])(
  "a step with %j has its REPL's terms",
  (request) => expect(termsOf(step(request))).toEqual(TERMS),
);

it.each<[ExecutionRequest, string]>([
  [{ language: "python" }, "language"],
  [{ workspace: "other" }, "workspace"],
  [{ profile: "data" }, "profile"],
  [{ limits: { network: null } }, "limits"],
  [{ allowUnenforced: ["cpu"] }, "allowUnenforced"],
])("a living REPL refuses %j", (request, field) => expect(() => step(request)).toThrow(new RegExp(`^${field}: `)));

it("a lost REPL takes new terms, and another profile drops the old limits", () => {
  expect(step({ limits: { memory: "128m" } }, true)).toMatchObject({
    language: "node",
    limits: { memory: 128 * MIB, pids: 20 },
  });
  expect(step({ profile: "data" }, true).limits).toEqual({});
});
