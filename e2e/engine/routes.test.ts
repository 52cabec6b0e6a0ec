import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { Execution, ProofRun, Scope } from "../../lib/contract";
import { newId } from "../../lib/util/new-id";
import { packagePath } from "../../lib/util/package-path";
import { until } from "../../scripts/setup/until";
import { ApiDocument } from "../lab/api-document";
import { sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { firstOutput } from "../lab/first-output";
import { namedToken, type NamedToken } from "../lab/named-token";
import { startServer, type LabServer } from "../lab/server";
import { webhookReceiver } from "../lab/webhook-receiver";

const SCOPES: Scope[] = ["metrics", "read", "run", "admin"];

let engine: LabEngine;
let server: LabServer;
let receiver: Awaited<ReturnType<typeof webhookReceiver>>;
let document: ApiDocument;
let tokens: Record<Scope | "stranger", NamedToken>;
/** The run token's, and so within every scope's sight. */
let ended: Execution;
let running: Execution;
let observedId: string;
let serviceName: string;
let proofRun: ProofRun;

/** The parts of its path by name, and `query` and `body` where it has those. */
type Call = Record<string, unknown>;
const ofEnded = () => ({ id: ended.id });
const ofObserved = () => ({ id: observedId });
const ofService = () => ({ query: `?name=${serviceName}` });
/** These are about other people's containers, which do not exist for a run token. */
const HIDDEN_FROM_RUN = ["getServiceSamples", "suggestLimits"];

/** The least scope that may do each thing. It is written out here, so that a wrong one in a route is caught. */
const WALK: Record<string, [least: Scope | "none", call?: (scope: Scope) => Call]> = {
  getHealth: ["none"],
  getOpenApi: ["read"],
  getSession: ["read"],
  signOut: ["read"],
  getAllowance: ["read"],
  listProfiles: ["read"],
  listEngines: ["read"],
  listImages: ["read", () => ({ name: "engine" })],
  recheckEngine: ["admin", () => ({ name: "engine" })],
  watch: ["read"],
  listSandboxes: ["read"],
  getSandbox: ["read", () => ({ id: running.sandboxId })],
  listServices: ["read"],
  listServiceTrends: ["read"],
  getServiceSamples: ["read", ofService],
  suggestLimits: ["read", ofService],
  getServiceLog: ["admin", ofService],
  verifySandbox: ["admin", ofObserved],
  throttleSandbox: ["admin", () => ({ id: observedId, body: { limits: { cpu: 0.25 } } })],
  stopSandbox: ["admin", ofObserved],
  run: ["run", (scope) => ({ body: { code: "open('a', 'w')", workspace: scope, repl: scope } })],
  listRuntimes: ["read"],
  getPythonClient: ["read"],
  listRepls: ["read"],
  deleteRepl: ["run", (scope) => ({ name: scope })],
  putFile: ["run", (scope) => ({ name: scope, path: "put", body: "bytes" })],
  listFiles: ["read", () => ({ name: "run", query: "?caller=agent" })],
  getFile: ["read", () => ({ name: "run", path: "put", query: "?caller=agent" })],
  deleteFile: ["run", (scope) => ({ name: scope, path: "put" })],
  killExecution: ["run", () => ({ id: running.id })],
  listWorkspaces: ["read"],
  deleteWorkspace: ["run", (scope) => ({ name: scope })],
  prove: ["admin", () => ({ body: { limits: ["readOnlyRoot"] } })],
  listProofRuns: ["read"],
  getProofRun: ["read", () => ({ id: proofRun.id })],
  startDemo: ["admin", () => ({ body: { demo: "defaults", leg: "limited" } })],
  getRecordedDemo: ["read"],
  listExecutions: ["read"],
  getTotals: ["read"],
  exportExecutions: ["read", () => ({ query: "?format=csv" })],
  getExecution: ["read", ofEnded],
  listSamples: ["read", ofEnded],
  listEvents: ["read", ofEnded],
  watchExecution: ["read", ofEnded],
  getReport: ["read", ofEnded],
  getArtifact: ["read", () => ({ id: ended.id, path: "made" })],
  getRetention: ["admin"],
  prune: ["admin"],
  createToken: ["admin", () => ({ body: { name: "walked", scope: "read" } })],
  rotateToken: ["admin", () => ({ name: "walked" })],
  revokeToken: ["admin", () => ({ name: "walked" })],
  getMcpToken: ["admin"],
  listTokens: ["admin"],
  testWebhook: ["admin", () => ({ name: "pager" })],
  listWebhooks: ["admin"],
};

const bearer = (secret?: string): Record<string, string> => (secret ? { authorization: `Bearer ${secret}` } : {});

function send(name: string, { query = "", body, ...parts }: Call, secret?: string) {
  const { method, path } = document.operation(name);
  const filled = path.replace(/\{(\w+)\}/g, (_all, part) => String(parts[part]));
  return fetch(`${server.url}/api/v1${filled}${query}`, {
    method,
    headers: bearer(secret),
    body: JSON.stringify(body),
  });
}

beforeAll(async () => {
  [engine, receiver] = [await sharedEngine("ok"), await webhookReceiver()];
  const config = `permissions: { run: { loosen: [timeout] } }\nwebhooks: [{ name: pager, url: "${receiver.url}" }]`;
  server = await startServer({ engines: { engine }, config });
  document = new ApiDocument(await (await server.fetch("/api/v1/openapi.json")).json());
  tokens = {
    metrics: await namedToken(server, "prometheus", "metrics"),
    read: await namedToken(server, "reviewer", "read"),
    run: await namedToken(server, "agent", "run"),
    admin: await namedToken(server, "operator", "admin"),
    stranger: await namedToken(server, "stranger", "run"),
  };
  const { client } = tokens.run;
  const flags = ["--network", "none", "--memory", "64m", "--stop-signal", "KILL"];
  const containerId = await engine.run(...flags, TEST_IMAGE, "sleep", "200");
  [ended, proofRun] = await Promise.all([
    client.run({ code: "print(1); open('made', 'w'); b'x' * 2**27", limits: { memory: "32m" } }),
    server.client.prove({ limits: ["readOnlyRoot"] }),
  ]);
  const observed = async () => (await server.client.listSandboxes()).find((each) => each.containerId === containerId);
  await until("the container to be seen", async () => Boolean(await observed()));
  ({ id: observedId, name: serviceName } = (await observed())!);
  const { id } = await client.run({ command: "echo started; sleep 200", timeoutMs: 200_000, wait: false });
  await firstOutput(client, id);
  running = await client.getExecution(id);
});
afterAll(async () => {
  await server.stop();
  receiver.close();
});

describe("a run token", () => {
  it("finds nothing of another's, by list, by stream or by id", async () => {
    const { client, secret } = tokens.stranger;
    expect(await client.listSandboxes()).toEqual([]);
    expect((await client.listExecutions({ caller: "agent" })).items).toEqual([]);
    expect((await client.getTotals()).total).toBe(0);
    const stream = client.watch();
    expect((await stream.next()).value).toMatchObject({ type: "snapshot", data: { sandboxes: [] } });

    const byId = document.operations.filter(({ path }) => /^\/(executions\/\{id\}|sandboxes\/\{id\}$)/.test(path));
    expect(byId.length).toBeGreaterThan(7);
    for (const { operationId: name } of byId) {
      expect((await send(name, WALK[name]![1]!("run"), secret)).status, name).toBe(404);
    }

    const others = await tokens.run.client.run({ command: "true" });
    const own = await client.run({ command: "true" });
    for await (const message of stream) {
      expect(JSON.stringify(message)).not.toMatch(new RegExp([others.id, running.sandboxId, observedId].join("|")));
      if (message.type === "execution" && message.data.id === own.id) break;
    }
  });

  it("cannot name its own caller", async () => {
    expect((await send("run", { body: { command: "true", caller: "admin" } }, tokens.run.secret)).status).toBe(400);
  });
});

describe("every route", () => {
  it("is in the walk", () => {
    expect(Object.keys(WALK).sort()).toEqual(document.operations.map(({ operationId }) => operationId).sort());
  });

  it.each(Object.entries(WALK))(
    "%s admits the scopes that it should, and answers as documented",
    async (name, step) => {
      const [least, call = () => ({})] = step;
      const rank = SCOPES.indexOf(least as Scope);
      const tries = [
        { scope: "run" as const, secret: undefined, wanted: rank < 0 ? "ok" : 401 },
        ...SCOPES.map((scope, at) => ({
          scope,
          secret: tokens[scope].secret,
          wanted: at < rank ? 403 : scope === "run" && HIDDEN_FROM_RUN.includes(name) ? 404 : "ok",
        })),
      ];
      for (const { scope, secret, wanted } of tries) {
        const response = await send(name, call(scope), secret);
        const answer = [response.ok ? "ok" : response.status, await document.faultsOf(name, response)];
        expect(answer, scope).toEqual([wanted, []]);
      }
    },
  );

  // All at once, since each answer to a wrong token is held for a moment.
  it("refuses a token that was never given out", async () => {
    const guarded = Object.entries(WALK).filter(([, [least]]) => least !== "none");
    const answers = guarded.map(([name, [, call]]) => send(name, call?.("run") ?? {}, `limitproof_${newId()}`));
    expect(new Set((await Promise.all(answers)).map(({ status }) => status))).toEqual(new Set([401]));
  });

  it("has recorded who killed, throttled and stopped what", async () => {
    const actsOn = async (id: string) =>
      (await server.client.listEvents(id)).items.flatMap(({ type, data }) =>
        "by" in data ? `${type} ${data.by}` : [],
      );
    const { items } = await server.client.listExecutions({ kind: "observed" });
    const observed = items.find(({ sandboxId }) => sandboxId === observedId)!;
    expect(await actsOn(running.id)).toEqual(["stop agent"]);
    expect(await actsOn(observed.id)).toEqual(["limits-changed operator", "stop operator"]);
  });

  it("would fail the check with a field that is missing, mistyped or not listed", async () => {
    const { stdout, ...rest } = ended;
    expect(await document.faultsOf("getExecution", Response.json({ ...rest, exitCode: "0", more: stdout }))).toEqual(
      expect.arrayContaining(["stdout", "/exitCode", "more"].map((word) => expect.stringContaining(word))),
    );
  });
});

describe("a stream", () => {
  const check = (name: string, messages: { type: string }[]) => ({
    types: [...new Set(messages.map(({ type }) => type))].sort(),
    faults: messages.flatMap((message) => document.faultsOfMessage(name, message)),
  });

  it("of everything sends each kind of message as documented", async () => {
    const types = ["engines", "execution", "heartbeat", "samples", "sandbox", "sandbox-removed", "snapshot"];
    const stream = server.client.watch();
    const messages = [(await stream.next()).value!];
    await server.client.recheckEngine("engine");
    await server.client.run({ command: "sleep 2" });
    for await (const message of stream) {
      messages.push(message);
      if (types.every((wanted) => messages.some(({ type }) => type === wanted))) break;
    }
    expect(check("watch", messages)).toEqual({ types, faults: [] });
  });

  it("of one execution does too", async () => {
    const messages = [];
    for await (const message of server.client.watchExecution(ended.id)) messages.push(message);
    expect(check("watchExecution", messages)).toEqual({ types: ["events", "execution", "samples"], faults: [] });
  });

  it("would fail the check with a field that is not listed", () => {
    const message = { type: "sandbox-removed", data: { id: "a", more: 1 } };
    expect(check("watch", [message]).faults).toContainEqual(expect.stringContaining("more"));
  });
});

describe("beside the API", () => {
  const statuses = (path: string, init: RequestInit = {}) =>
    Promise.all(
      [undefined, ...SCOPES.map((scope) => tokens[scope].secret)].map(async (secret) => {
        const response = await fetch(server.url + path, { ...init, headers: { ...init.headers, ...bearer(secret) } });
        await response.arrayBuffer();
        return response.status;
      }),
    );

  const pages = readdirSync(packagePath("app"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith("page.tsx"))
    .map((file) => dirname(`/${file}`));

  it.each([...pages, "/icon.svg"])("%s needs the read scope", async (path) => {
    expect(await statuses(path.replace("[id]", ended.id))).toEqual([401, 403, 200, 200, 200]);
  });

  it("a page holds no data, so it shows a token nothing that the API would not", async () => {
    const page = await fetch(`${server.url}/executions/${ended.id}`, { headers: bearer(tokens.stranger.secret) });
    const html = await page.text();
    expect(html).not.toMatch(new RegExp(`${ended.containerId}|2\\*\\*27`));
    expect(await statuses(/src="(\/_next\/[^"]+)"/.exec(html)![1]!)).toEqual([401, 403, 200, 200, 200]);
  });

  it("/metrics needs a token of any scope", async () => {
    expect(await statuses("/metrics")).toEqual([401, 200, 200, 200, 200]);
  });

  it("/mcp needs the run scope", async () => {
    const headers = { accept: "application/json, text/event-stream", "content-type": "application/json" };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" });
    expect(await statuses("/mcp", { method: "POST", headers, body })).toEqual([401, 403, 403, 200, 200]);
  });
});
