import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { Client as McpClient, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, it, onTestFinished } from "vitest";
import { Client } from "../../lib/client";
import { MIB } from "../../lib/contract";
import { packagePath } from "../../lib/util/package-path";
import { folderWith, startCommand } from "../lab/commands";
import { lacks, sharedEngine } from "../lab/engines";
import { firstOutput } from "../lab/first-output";
import { eventually, finished } from "../lab/looking";
import { startNginx } from "../lab/nginx";
import { ADMIN_TOKEN, CLI, startServer, type LabServer } from "../lab/server";
import { signInByLink } from "../lab/sign-in";
import { makeSshHosts } from "../lab/ssh-host";

async function serve(...flags: string[]) {
  const server = await startServer({ engines: { engine: await sharedEngine("ok") }, flags });
  onTestFinished(() => server.stop().then(() => {}));
  return server;
}

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}

/** Signs in, opens a page, watches a run live, kills it and moves a large file, as the dashboard does. Returns its cookie. */
async function actAsBrowser(site: string, reach: typeof fetch) {
  const { setCookie, headers: own } = await signInByLink(site, ADMIN_TOKEN, reach);
  const browser: typeof fetch = (url, init) => reach(url, { ...init, headers: { ...init?.headers, ...own } });
  expect(await (await browser(`${site}/history`)).text()).toContain("/_next/static/");

  const client = new Client({ url: site, fetch: browser });
  const live = client.watch();
  expect((await live.next()).value).toMatchObject({ type: "snapshot" });
  const { id } = await client.run({ command: "echo early; sleep 25", wait: false });
  expect(await firstOutput(client, id)).toBe("early\n");
  for await (const { type } of live) if (type === "samples") break;
  // A stream that was held back until the end would have left nothing to kill.
  expect((await client.killExecution(id)).outcome).toBe("killed");

  const blob = randomBytes(2 * MIB);
  const files = [{ path: "in", content: blob.toString("base64"), encoding: "base64" as const }];
  const copied = await client.run({ command: ["cp", "in", "a b%2F#"], files });
  expect(blob.equals(await client.getArtifact(copied.id, "a b%2F#"))).toBe(true);
  return setCookie;
}

/** Runs code by MCP, and cancels another run by hanging up. Returns what the model read. */
async function actAsAgent(server: LabServer, site: string, reach: typeof fetch) {
  const client = new McpClient({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } });
  const requestInit = { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", site), { fetch: reach, requestInit }));
  const run = (code: string, signal?: AbortSignal) =>
    client.callTool({ name: "run_code", arguments: { language: "shell", code } }, { signal });

  const cancel = new AbortController();
  run("sleep 26", cancel.signal).catch(() => {});
  const { id } = await eventually(async () => (await server.client.listExecutions({ q: "sleep 26" })).items[0]);
  cancel.abort();
  expect((await finished(server, id)).outcome).toBe("killed");
  return JSON.stringify(await run("true").finally(() => client.close()));
}

it.skipIf(lacks("ssh", "sshd"))("works through an SSH tunnel on another port", async () => {
  const [server, hosts] = await Promise.all([serve(), makeSshHosts(folderWith())]);
  const port = await freePort();
  const site = `http://localhost:${port}`;
  startCommand([join(hosts, "ssh"), "-N", "-L", `${port}:${new URL(server.url).host}`, "box"]);
  await expect.poll(() => fetch(`${site}/api/v1/health`).then(({ ok }) => ok)).toBe(true);

  expect(await actAsBrowser(site, fetch)).not.toContain("Secure");
  expect(await actAsAgent(server, site, fetch)).toContain(`Replay: ${site}/executions/`);
});

it.skipIf(lacks("nginx", "openssl"))("works behind nginx, set up as the security page says", async () => {
  const site = "https://sandboxes.example.com";
  const server = await serve("--public-url", site);
  const [, location] = /```nginx\n(.*?)```/s.exec(readFileSync(packagePath("docs/security.md"), "utf8"))!;
  const reach = await startNginx(location!.replace("http://127.0.0.1:4780", server.url));

  expect(await actAsBrowser(site, reach)).toContain("; Secure");
  expect(await actAsAgent(server, site, reach)).toContain(`Replay: ${site}/executions/`);
  expect((await reach("https://other.example.com/api/v1/health")).status).toBe(403);

  const env = { LIMITPROOF_DATA: server.dataDir, LIMITPROOF_TOKEN: ADMIN_TOKEN };
  const { stdout } = await startCommand([process.execPath, CLI, "link"], { env }).ended;
  expect(stdout).toBe(`${site}/?token=${ADMIN_TOKEN}\n`);
});
