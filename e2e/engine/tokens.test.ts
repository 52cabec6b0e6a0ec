import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { Client } from "../../lib/client";
import { folderWith, startCommand } from "../lab/commands";
import { sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { fetchAt } from "../lab/fetch-at";
import { firstOutput } from "../lab/first-output";
import { namedToken } from "../lab/named-token";
import { ADMIN_TOKEN, CLI, startServer, type LabServer } from "../lab/server";
import { signInByLink } from "../lab/sign-in";

let engine: LabEngine;
let server: LabServer;
const as = (token: string) => new Client({ url: server.url, token });

beforeAll(async () => {
  engine = await sharedEngine("ok");
  server = await startServer({ engines: { engine } });
});
afterAll(() => server.stop());

describe("a named token", () => {
  it("when revoked loses its run, its open stream and its name", async () => {
    const { client } = await namedToken(server, "leaked", "run");
    const { id } = await client.run({ command: "echo started; sleep 25", wait: false });
    await firstOutput(client, id);
    const stream = client.watch();
    await stream.next();

    const { revokedAt } = await server.client.revokeToken("leaked");
    expect(await server.client.getExecution(id)).toMatchObject({ outcome: "killed" });
    await expect(client.getSession()).rejects.toMatchObject({ status: 401 });
    await expect(namedToken(server, "Leaked", "run")).rejects.toMatchObject({ code: "conflict" });
    await expect(async () => {
      for await (const { type, data } of stream) if (type === "heartbeat" && data.at > revokedAt!) return;
    }).rejects.toMatchObject({ code: "unreachable" });
  });

  it("keeps its work when rotated, outlasts a restart, and is nowhere stored or logged", async () => {
    const old = await namedToken(server, "agent", "run");
    const { id } = await old.client.run({ command: "true" });
    const { secret } = await server.client.rotateToken("agent");
    const revoked = await namedToken(server, "gone", "read");
    await server.client.revokeToken("gone");
    await server.stop();

    const files = readdirSync(server.dataDir).map((name) => readFileSync(join(server.dataDir, name), "latin1"));
    const kept = [server.log(), ...files].join();
    expect([old.secret, secret, ADMIN_TOKEN].filter((each) => kept.includes(each))).toEqual([]);
    expect(statSync(server.dataDir).mode & 0o077).toBe(0);

    server = await startServer({ engines: { engine }, dataDir: server.dataDir });
    expect((await as(secret).getExecution(id)).caller).toBe("agent");
    for (const dead of [old, revoked])
      await expect(as(dead.secret).getSession()).rejects.toMatchObject({ status: 401 });
  });
});

describe("a browser", () => {
  it("signs in by link or by form, and the token leaves the address", async () => {
    const byLink = await fetch(`${server.url}//history?token=${ADMIN_TOKEN}&q=a`, { redirect: "manual" });
    expect(byLink.headers.get("location")).toMatch(/^\/history\?q=a#sign-in=/);
    expect(JSON.stringify([...byLink.headers])).not.toContain(ADMIN_TOKEN);
    expect(byLink.headers.get("set-cookie")).toMatch(/; HttpOnly; SameSite=Lax$/);

    const byForm = (token: string) =>
      fetch(server.url, { method: "POST", body: new URLSearchParams({ token }), redirect: "manual" });
    expect((await byForm(` ${ADMIN_TOKEN}\n`)).status).toBe(303);
    const wrong = await byForm("wrong");
    expect([wrong.status, wrong.headers.has("set-cookie")]).toEqual([401, false]);
  });

  it("changes nothing for another site's page, or under another name", async () => {
    const { origin: _, ...own } = (await signInByLink(server.url, ADMIN_TOKEN)).headers;
    const { port } = new URL(server.url);
    const run = async (site: string, origin?: string) => {
      const init = { method: "POST", headers: { ...own, ...(origin && { origin }) }, body: '{"command": "true"}' };
      return (await fetchAt({ host: "127.0.0.1", port })(`${site}/api/v1/executions`, init)).status;
    };
    for (const origin of [undefined, "null", "https://other.example", "http://127.0.0.1:1"]) {
      expect(await run(server.url, origin), origin).toBe(403);
    }
    const rebound = `http://other.example:${port}`;
    expect(await run(rebound, rebound)).toBe(403);
    expect(await run(server.url, server.url)).toBe(201);
  });

  const statusOf = async (path: string, headers: Record<string, string>, method = "GET") => {
    const response = await fetch(server.url + path, { method, headers });
    await response.body?.cancel();
    return response.status;
  };

  it("sends other ports nothing that gives access when it is replayed", async () => {
    const { id } = await server.client.run({ command: "touch made" });
    const { cookie, key, fileKey, headers } = await signInByLink(server.url, ADMIN_TOKEN);
    const value = cookie.split("=")[1]!;
    const files = ["export", `${id}/report`, `${id}/artifacts/made`].map((path) => `/api/v1/executions/${path}`);
    const data = ["/api/v1/session", "/api/v1/events", "/api/v1/tokens", `/api/v1/executions/${id}`, "/metrics"];
    for (const path of [...files, ...data]) {
      const replays: Record<string, string>[] = [
        { cookie },
        { cookie, accept: "text/html" },
        { ...headers, "limitproof-key": value },
      ];
      for (const sent of replays) expect(await statusOf(path, sent), path).toBe(401);
      expect(await statusOf(path, { "limitproof-key": key }), path).toBe(401);
      expect(await statusOf(`${path}?fileKey=${fileKey}`, {}), path).toBe(401);
      expect(await statusOf(`${path}?fileKey=${fileKey}`, { cookie }), path).toBe(files.includes(path) ? 200 : 401);
      expect(await statusOf(path, headers), path).toBe(200);
    }
    expect(await statusOf("/api/v1/executions", { cookie, origin: server.url }, "POST")).toBe(401);
    await expect(as(value).getSession()).rejects.toMatchObject({ status: 401 });
  });

  it("stays signed in over a restart, until it signs out or its token is replaced", async () => {
    const { secret } = await namedToken(server, "viewer", "read");
    const [staying, leaving] = [await signInByLink(server.url, secret), await signInByLink(server.url, secret)];
    expect(await signInByLink(server.url, secret, fetch, staying.cookie)).toEqual(staying);
    expect(await statusOf("/api/v1/session", leaving.headers, "DELETE")).toBe(204);
    const statuses = () => Promise.all([staying, leaving].map(({ headers }) => statusOf("/api/v1/session", headers)));
    expect(await statuses()).toEqual([200, 401]);

    await server.stop();
    const kept = readFileSync(join(server.dataDir, "limitproof.db"), "latin1");
    expect([staying.cookie.split("=")[1]!, staying.key].filter((each) => kept.includes(each))).toEqual([]);
    const flags = ["--port", new URL(server.url).port];
    server = await startServer({ engines: { engine }, dataDir: server.dataDir, flags });
    expect(await statuses()).toEqual([200, 401]);
    await server.client.rotateToken("viewer");
    expect(await statuses()).toEqual([401, 401]);
  });
});

it("a token past its rate gets 429, and slows no other", async () => {
  const strict = await startServer({ engines: { engine }, config: "rateLimit: { perSecond: 1, burst: 5 }" });
  try {
    const { secret } = await namedToken(strict, "eager", "read");
    const ask = () => strict.fetch("/api/v1/session", { headers: { authorization: `Bearer ${secret}` } });
    const answers = await Promise.all(Array.from({ length: 50 }, ask));
    expect(answers.find(({ status }) => status === 429)?.headers.get("retry-after")).toBe("1");
    expect((await strict.client.getSession()).caller.name).toBe("admin");
  } finally {
    await strict.stop();
  }
});

it("a run token names and lists only its profiles' images", async () => {
  await engine.docker("tag", TEST_IMAGE, "example.invalid/private:1");
  onTestFinished(async () => void (await engine.docker("rmi", "example.invalid/private:1")));
  const { client } = await namedToken(server, "curious", "run");
  const request = { command: "true", image: "example.invalid/private:1" };
  await expect(client.run(request)).rejects.toMatchObject({
    status: 403,
    message: expect.stringContaining("allowedImages"),
  });
  expect(await client.listImages("engine")).toEqual([`${TEST_IMAGE}:latest`]);
  expect(await server.client.listImages("engine")).toContain(request.image);
  expect((await server.client.run(request)).outcome).toBe("exited");
});

it("a metrics token reads metrics, and cannot sign in", async () => {
  const { secret } = await namedToken(server, "prometheus", "metrics");
  const metrics = await server.fetch("/metrics", { headers: { authorization: `Bearer ${secret}` } });
  expect(await metrics.text()).toContain("limitproof_build_info");
  const page = await fetch(`${server.url}/?token=${secret}`);
  expect([page.status, await page.text()]).toEqual([401, expect.stringContaining("metrics alone")]);
});

it("a server with no settings keeps its token out of its output and of git, and reads its folder's policy", async () => {
  const checkout = folderWith();
  const git = (...args: string[]) => execFileSync("git", args, { cwd: checkout, encoding: "utf8", stdio: "pipe" });
  git("init");
  const dataDir = join(checkout, "my data");
  mkdirSync(dataDir);
  writeFileSync(join(dataDir, "limitproof.yaml"), "ceilings: { memory: 1g }\npool: { size: 0 }");
  const args = ["serve", "--port", "0", "--data", dataDir, "--engine", `engine=${engine.url}`];
  const serving = startCommand([process.execPath, CLI, ...args]);
  await expect.poll(() => serving.stdout().toString()).toContain("is ready");

  const hint = /run: (.*)\)$/m.exec(serving.stdout().toString())![1]!;
  const link = new URL((await startCommand(["sh", "-c", hint]).ended).stdout);
  const token = link.searchParams.get("token")!;
  expect((await new Client({ url: link.origin, token }).getAllowance()).ceilings).toEqual({ memory: 2 ** 30 });
  expect(git("status", "--porcelain", "--untracked-files=all")).toBe("");
  serving.process.kill();
  expect(JSON.stringify(await serving.ended)).not.toContain(token);
});

it("wrong tokens are slowed, and the admin gets in meanwhile", async () => {
  const guess = (each: number) =>
    as(`guess-${each}`)
      .getSession()
      .catch((error) => error.status);
  await Promise.all(Array.from({ length: 12 }, (_, each) => guess(each)));
  const startedAt = performance.now();
  const slowed = guess(0).then((status) => [status, performance.now() - startedAt > 900]);
  expect((await server.client.getSession()).caller.name).toBe("admin");
  expect(await slowed).toEqual([401, true]);
});
