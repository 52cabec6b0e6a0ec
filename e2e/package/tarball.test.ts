import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { packagePath } from "../../lib/util/package-path";
import { output } from "../../scripts/setup/commands";
import { sharedEngine } from "../lab/engines";

const TOKEN = "a-token-for-the-tarball-test-0123456789";
/** It names every released export, so that dropping one fails to compile. */
const USE_THE_CLIENT = `
import type {
  Alert, Allowance, ApiError, Assurance, CallOptions, Caller, Cause, ClientOptions, Controller, DemoRequest,
  EngineFacts, EngineView, ErrorBody, ErrorCode, Evidence, ExecutionEvent, ExecutionMessage, ExecutionRequest,
  ExecutionSummary, ExportFormat, ExportedExecution, FileInfo, Fix, FollowOptions, HistoryFilter, HistoryQuery,
  HistoryTotals, Host, IssuedToken, Language, LimitName, Limits, LimitsInput, LiveMessage, Outcome, OutputData,
  Page, Profile, Proof, ProofRequest, ProofRun, ProofRunsQuery, Reading, RunOptions, Sample, Sandbox, Scope,
  Session, Story, ThrottleRequest, Token, TokenRequest, Usage, Verdict, VerdictStatus, WebhookAttempt,
  WebhookMessage, WebhookView, Workspace
} from "limitproof/client";
import { Client, type Execution } from "limitproof/client";
const client = new Client({ url: process.argv[2], token: "${TOKEN}" });
const execution: Execution = await client.run({ code: "print(6 * 7)" });
// @ts-expect-error: the types are real ones, not any.
void execution.noSuchField;
console.log(execution.outcome, execution.stdout);
`;

describe("the packed tarball, installed outside the checkout with no compiler", () => {
  const project = mkdtempSync(join(tmpdir(), "limitproof-package-"));
  // npm hands its settings and the checkout's programs down to scripts; a user's shell has neither.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_config_local_prefix|NODE_)/.test(name));
  const env = { ...Object.fromEntries(inherited), CC: "false", CXX: "false" } as unknown as NodeJS.ProcessEnv;
  const inProject = (program: string, ...args: string[]) => output(program, args, { cwd: project, env });
  let server: ChildProcess | undefined;
  let url: string;

  beforeAll(async () => {
    await output("npm", ["pack", "--ignore-scripts", "--pack-destination", project], { cwd: packagePath() });
    const [tarball] = readdirSync(project);
    writeFileSync(join(project, "package.json"), '{ "type": "module" }');
    await inProject("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", `./${tarball}`);

    const engine = await sharedEngine("ok");
    const args = ["serve", "--port", "0", "--data", "data", "--engine", `lab=${engine.url}`];
    server = spawn(join(project, "node_modules/.bin/limitproof"), args, {
      cwd: project,
      env: { ...env, LIMITPROOF_TOKEN: TOKEN, LIMITPROOF_LOG_LEVEL: "warn" },
      stdio: ["ignore", "pipe", "inherit"],
    });
    for await (const line of createInterface(server.stdout!)) {
      url = /http:\/\/[\w.]+:\d+/.exec(line)?.[0] ?? "";
      if (url) return;
    }
    throw new Error("The installed limitproof ended before it printed its address.");
  });

  afterAll(async () => {
    if (server?.kill()) await once(server, "exit");
    rmSync(project, { recursive: true });
  });

  it("runs code on a real engine, through the typed client", async () => {
    writeFileSync(join(project, "use.ts"), USE_THE_CLIENT);
    const flags = ["--strict", "--module", "nodenext", "--skipLibCheck", "--types", "node"];
    const types = ["--typeRoots", packagePath("node_modules/@types")];
    await inProject(packagePath("node_modules/.bin/tsc"), ...flags, ...types, "use.ts");
    expect(await inProject(process.execPath, "use.js", url)).toBe("exited 42");
  });

  it("serves a page with every script and style that it names", async () => {
    const get = (path: string) => fetch(url + path, { headers: { authorization: `Bearer ${TOKEN}` } });
    for (const page of ["/", "/executions/any"]) {
      const response = await get(page);
      expect(response.status, page).toBe(200);
      const assets = new Set((await response.text()).match(/\/_next\/static\/[^"\\]+/g));
      expect(assets.size).toBeGreaterThan(1);
      for (const asset of assets) expect((await get(asset)).status, asset).toBe(200);
    }
  });

  it("brings no build tools along", () => {
    const installed = readdirSync(join(project, "node_modules"));
    expect(installed.filter((name) => ["typescript", "prisma", "esbuild", "recharts"].includes(name))).toEqual([]);
  });
});
