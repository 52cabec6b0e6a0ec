import { tmpdir } from "node:os";
import { expect, it } from "vitest";
import { executionRequestSchema, NO_LIMITS, type ExecutionRequest } from "../contract";
import type { PreparedRequest } from "./prepare-request";
import { keepInput } from "./request-input";
import { fitsWaitingPython } from "./waiting-python";

function fits(sent: ExecutionRequest, network: unknown = null): boolean {
  const request = executionRequestSchema.parse(sent);
  const files = request.files.map(({ path, content }) => ({ path, content: Buffer.from(content) }));
  using input = keepInput(tmpdir(), request, files);
  const execution = {
    repl: request.repl ?? null,
    request: { workspace: request.workspace ?? null, limits: { ...NO_LIMITS, network } },
  };
  return fitsWaitingPython({ language: request.language, env: request.env, input, execution } as PreparedRequest);
}

it.each<[string, ExecutionRequest, boolean]>([
  ["a snippet", { code: "print(1)" }, true],
  ["Windows line ends", { code: "x = 1\r\nprint(x)\r\n" }, true],
  ["an encoding that is named further down", { code: "a = 1\nb = 2\nopen('f', encoding='utf-8')" }, true],
  ["a coding line", { code: "#!/bin/python\r\n# coding: utf-8\nprint(1)" }, false],
  ["a start like that of bytecode", { code: "a\r\n" }, false],
  ["more code than a pipe is sure to hold", { code: "pass\n".repeat(8000) }, false],
  ["another language", { code: "1", language: "node" }, false],
  ["a command", { command: "python3 -V" }, false],
  ["input", { code: "input()", stdin: "x" }, false],
  ["a variable", { code: "pass", env: { PYTHONHASHSEED: "1" } }, false],
  ["a file", { code: "pass", files: [{ path: "a", content: "" }] }, false],
  ["a workspace", { code: "pass", workspace: "w" }, false],
  ["a REPL", { code: "pass", repl: "r" }, false],
])("a waiting Python and %s", (_name, request, expected) => {
  expect(fits(request)).toBe(expected);
});

it("leaves an allow-list to a fresh Python, which is told of the proxy as it starts", () => {
  expect(fits({ code: "pass" }, { mode: "allow", hosts: ["example.test"] })).toBe(false);
});
