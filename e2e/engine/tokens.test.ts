import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { Client } from "../../lib/client";
import { sharedEngine, type LabEngine } from "../lab/engines";
import { fetchAt } from "../lab/fetch-at";
import { firstOutput } from "../lab/first-output";
import { namedToken } from "../lab/named-token";
import { ADMIN_TOKEN, startServer, type LabServer } from "../lab/server";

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
    expect(byLink.headers.get("location")).toBe("/history?q=a");
    expect(byLink.headers.get("set-cookie")).toMatch(/; HttpOnly; SameSite=Lax$/);

    const byForm = (token: string) =>
      fetch(server.url, { method: "POST", body: new URLSearchParams({ token }), redirect: "manual" });
    expect((await byForm(` ${ADMIN_TOKEN}\n`)).status).toBe(303);
    const wrong = await byForm("wrong");
    expect([wrong.status, wrong.headers.has("set-cookie")]).toEqual([401, false]);
  });

  it("changes nothing for another site's page, or under another name", async () => {
    const signedIn = await fetch(`${server.url}/?token=${ADMIN_TOKEN}`, { redirect: "manual" });
    const cookie = signedIn.headers.get("set-cookie")!.split(";")[0]!;
    const { port } = new URL(server.url);
    const run = async (site: string, origin?: string) => {
      const init = { method: "POST", headers: { cookie, ...(origin && { origin }) }, body: '{"command": "true"}' };
      return (await fetchAt({ host: "127.0.0.1", port })(`${site}/api/v1/executions`, init)).status;
    };
    for (const origin of [undefined, "null", "https://other.example", "http://127.0.0.1:1"]) {
      expect(await run(server.url, origin), origin).toBe(403);
    }
    const rebound = `http://other.example:${port}`;
    expect(await run(rebound, rebound)).toBe(403);
    expect(await run(server.url, server.url)).toBe(201);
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
