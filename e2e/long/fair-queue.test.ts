import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, expect, it } from "vitest";
import { KIB, MIB } from "../../lib/contract";
import { sha256 } from "../../lib/util/sha256";
import { sharedEngine } from "../lab/engines";
import { namedToken } from "../lab/named-token";
import { startServer, type LabServer } from "../lab/server";

let server: LabServer;
beforeAll(async () => {
  server = await startServer({ engines: { ok: await sharedEngine("ok") }, config: "concurrency: 2\nqueueLength: 6" });
});
afterAll(() => server.stop());

it("runs another token's code at once while one token's steps of one workspace fill the queue", async () => {
  const [greedy, other] = await Promise.all(["greedy", "other"].map((name) => namedToken(server, name, "run")));
  const step = () => greedy!.client.run({ command: ["sleep", "25"], workspace: "w", wait: false });
  const steps = await Promise.all(Array.from({ length: 8 }, step));
  await expect(step()).rejects.toMatchObject({ code: "queue-full", status: 429 });
  expect((await other!.client.run({ command: "echo mine" })).stdout).toBe("mine\n");
  expect((await server.client.getTotals({ caller: "greedy", state: "finished" })).total).toBe(0);
  await Promise.all(steps.map(({ id }) => server.client.killExecution(id)));
});

it("gives each of several large requests its own input, byte for byte, after its wait on disk", async () => {
  const send = async () => {
    const [stdin, file] = [randomBytes(MIB), randomBytes(2 * MIB)];
    const encoded = stdin.toString("base64");
    const answer = await server.client.run({
      command: "sha256sum - input",
      stdin: encoded,
      stdinEncoding: "base64",
      files: [{ path: "input", content: file.toString("base64"), encoding: "base64" }],
    });
    expect(answer).toMatchObject({ stdout: `${sha256(stdin)}  -\n${sha256(file)}  input\n`, artifacts: [] });
    expect(answer.request.stdin === encoded).toBe(true);
  };
  await Promise.all(Array.from({ length: 5 }, send));
});

it("refuses a command past its cap, and lists a long one cut short", async () => {
  const words = (count: number) => ["true", ...Array<string>(count).fill("x".repeat(60 * KIB))];
  await expect(server.client.run({ command: words(5) })).rejects.toThrow("command: is over 256 KiB in all");
  const { id } = await server.client.run({ command: words(4), labels: { long: "" } });
  const { items } = await server.client.listExecutions({ label: "long" });
  expect(items[0]!.request.command).toEqual(["true", `${"x".repeat(4091)}…`]);
  expect((await server.client.getExecution(id)).request.command).toEqual(words(4));
});
