import { AIMessage, ToolMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import { Agent, Runner, shellTool } from "@openai/agents";
import { assistantMessage, ScriptedModel } from "@openai/agents/testing";
import { generateText, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { createDeepAgent } from "deepagents";
import { afterAll, beforeAll, expect, it } from "vitest";
import { limitproofTools } from "../../lib/adapters/ai";
import { LimitproofSandbox } from "../../lib/adapters/deepagents";
import { LimitproofShell } from "../../lib/adapters/openai-agents";
import type { Client } from "../../lib/client";
import { sharedEngine } from "../lab/engines";
import { namedToken } from "../lab/named-token";
import { startServer, type LabServer } from "../lab/server";

const HOG = "python3 -c \"b'x' * (300 << 20)\"";

let server: LabServer;
let client: Client;

beforeAll(async () => {
  server = await startServer({ engines: { engine: await sharedEngine("ok") }, warm: true });
  ({ client } = await namedToken(server, "agent", "run"));
});
afterAll(() => server.stop());

it("a deep agent writes, runs, edits and searches a program, and is told of a kill", async () => {
  const backend = new LimitproofSandbox({ client, labels: { framework: "deepagents" } });
  const calls = [
    { name: "write_file", args: { file_path: "/src/app.py", content: "print(6 * 6)\n" } },
    { name: "execute", args: { command: "python3 src/app.py" } },
    { name: "edit_file", args: { file_path: "/tmp/src/app.py", old_string: "6)", new_string: "7)" } },
    { name: "execute", args: { command: "python3 src/app.py | tee answer" } },
    { name: "read_file", args: { file_path: "/answer" } },
    { name: "grep", args: { pattern: "print", path: "/" } },
    { name: "ls", args: { path: "/" } },
    { name: "execute", args: { command: HOG } },
  ];
  const model = calls
    .reduce((script, call) => script.respondWithTools([call]), fakeModel())
    .respond(new AIMessage("Done."));
  const { messages } = await createDeepAgent({ model, backend }).invoke(
    { messages: [{ role: "user", content: "Go." }] },
    { recursionLimit: 100 },
  );

  const told = messages.filter((message) => ToolMessage.isInstance(message)).map(({ text }) => text);
  expect(told).toEqual(
    [
      /app\.py/,
      /^36\n(?!.*limitproof)/s,
      /replaced/,
      /^42\n/,
      /1\s+42/,
      /\/tmp\/src\/app\.py/,
      /\/tmp\/answer/,
      /\[limitproof\] .*256 MiB memory limit/,
    ].map((words) => expect.stringMatching(words)),
  );
  expect(await backend.downloadFiles(["none", "src", "../x"])).toMatchObject([
    { error: "file_not_found" },
    { error: "is_directory" },
    { error: "invalid_path" },
  ]);
});

it("an OpenAI agent's shell keeps its files between commands, and reports a timeout and a kill", async () => {
  const actions = [
    {
      commands: ["mkdir d; printf '#!/bin/sh\\necho 42' >d/go; chmod +x d/go", "cd d && ./go; exit 3"],
      timeoutMs: 600_000,
    },
    { commands: ["sleep 20"], timeoutMs: 300 },
    { commands: [HOG] },
  ];
  const model = new ScriptedModel([
    ...actions.map((action, index) => [
      { type: "shell_call" as const, callId: `call-${index}`, status: "completed" as const, action },
    ]),
    [assistantMessage("Done.")],
  ]);
  const agent = new Agent({ name: "coder", model, tools: [shellTool({ shell: new LimitproofShell({ client }) })] });
  const { finalOutput, history } = await new Runner({ tracingDisabled: true }).run(agent, "Go.");

  expect(finalOutput).toBe("Done.");
  expect(history.flatMap((item) => (item.type === "shell_call_output" ? item.output : []))).toMatchObject([
    { stdout: "", stderr: "", outcome: { exitCode: 0 } },
    { stdout: "42\n", stderr: "", outcome: { exitCode: 3 } },
    { outcome: { type: "timeout" } },
    { stderr: expect.stringContaining("256 MiB memory limit"), outcome: { exitCode: 137 } },
  ]);
});

it("the AI SDK's tools keep variables and files between steps, and say when they are lost", async () => {
  const calls = [
    ["writeFile", { path: "n.txt", content: "6" }],
    ["runCode", { code: "n = int(open('n.txt').read())" }],
    ["runCode", { code: "open('m.txt', 'w').write(str(n * 7)); n" }],
    ["runCode", { code: "cat m.txt", language: "shell" }],
    ["runCode", { code: "b'x' * (300 << 20)" }],
  ] as const;
  const usage = {
    inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 1, text: 1, reasoning: 0 },
  };
  const script = calls.map(([toolName, input], index) => ({
    content: [{ type: "tool-call" as const, toolCallId: `call-${index}`, toolName, input: JSON.stringify(input) }],
    finishReason: { unified: "tool-calls" as const, raw: undefined },
    usage,
    warnings: [],
  }));
  const model = new MockLanguageModelV3({ doGenerate: async () => script.shift()! });
  const { tools, close } = await limitproofTools({ client });
  const { steps } = await generateText({
    model,
    tools,
    prompt: "Go.",
    stopWhen: stepCountIs(calls.length),
    abortSignal: new AbortController().signal,
  });

  expect(steps.flatMap(({ toolResults }) => toolResults.map(({ output }) => output))).toMatchObject([
    "Wrote /tmp/n.txt.",
    { exitCode: 0, notes: "" },
    { value: "6", notes: "" },
    { stdout: "42" },
    { notes: expect.stringMatching(/memory limit.*variables are lost/) },
  ]);
  expect(tools.runCode.description).toContain("memory 256 MiB");
  await close();
  expect(await client.listRepls()).toEqual([]);
});
