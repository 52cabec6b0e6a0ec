import { once } from "node:events";
import { connect, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { listen, listenHttp, listenUpstream } from "../../e2e/lab/listeners";
import type { EgressEntry } from "../contract";
import { DEFAULT_EGRESS_RULES, type EgressRules } from "../policy/egress-rules";
import { clientHello } from "./fixtures/client-hello";
import { Proxy } from "./proxy";
import { MAX_LOGGED_HOSTS, Tally } from "./tally";
import { Turns } from "./turns";
import { upstreamFrom } from "./upstream";

const OPENED = "HTTP/1.1 200 Connection established\r\n\r\n";
const CONNECT = (authority: string) => `CONNECT ${authority} HTTP/1.1\r\n\r\n`;
const GET = (url: string, headers = "") => `GET ${url} HTTP/1.1\r\n${headers}\r\n`;
const echo = () => listen(createServer({ allowHalfOpen: true }, (socket) => socket.pipe(socket)));

interface Setup extends Partial<EgressRules> {
  env?: Record<string, string>;
  ownPort?: number;
}

/** The proxy on a port of its own, in place of a relay. Every name but those with "unknown" resolves to loopback. */
async function proxyFor(hosts: string[], { env = {}, ownPort = 1, ...caps }: Setup = {}) {
  const rules = { ...DEFAULT_EGRESS_RULES, ...caps };
  const resolve = vi.fn(async (name: string) => {
    if (name.includes("unknown")) throw Object.assign(new Error(name), { code: "ENOTFOUND" });
    return ["127.0.0.1"];
  });
  const own = { ports: [ownPort], names: [{ host: "limitproof.example.com", port: 443 }] };
  const turns = new Turns();
  const proxy = new Proxy({ hosts, resolve, upstreamFor: upstreamFrom(env), own, ...rules }, turns);
  const front = await listen(createServer({ allowHalfOpen: true }, (socket) => proxy.accept(socket)));
  const events: object[] = [];
  const begin = () => {
    let entries: EgressEntry[] = [];
    const record = {
      addEvent: (event: object) => events.push(event),
      noteEgress: (now: EgressEntry[]) => (entries = now),
    };
    const turn = turns.begin(new Tally(record, rules));
    return () => (turn[Symbol.dispose](), entries);
  };
  const end = begin();
  onTestFinished(() => (end(), turns.close(), front[Symbol.dispose]()));
  const dial = () => connect(front.port, "127.0.0.1").on("error", () => {});
  const ask = async (...sent: (string | Buffer)[]) => {
    const socket = dial().end(Buffer.concat(sent.map((piece) => Buffer.from(piece))));
    let answer = "";
    await new Promise((done) => socket.on("data", (bytes) => (answer += bytes.toString("latin1"))).on("close", done));
    return answer;
  };
  return { ask, dial, resolve, events, begin, end };
}

describe("an allowed host", () => {
  it("is tunnelled to, counted, and marked once", async () => {
    using site = await echo();
    const { ask, end, events } = await proxyFor([`example.org:${site.port}`, site.address]);
    for (const host of ["example.org", "Example.ORG."])
      expect(await ask(CONNECT(`${host}:${site.port}`), "ping")).toBe(`${OPENED}ping`);
    const contact = { host: "example.org", port: site.port, allowed: true, reason: null };
    expect(end()).toEqual([{ ...contact, requests: 2, bytesOut: 8, bytesIn: 8, failure: null }]);
    expect(events).toEqual([{ type: "egress", data: contact }]);
  });

  it("gets a plain request with its body, under the name that was checked", async () => {
    using site = await listenHttp(async (asked, response) =>
      response.end(JSON.stringify([asked.url, asked.headers, await text(asked)])),
    );
    const { ask, end } = await proxyFor([site.address]);
    const headers = "Host: example.net\r\nProxy-Authorization: secret\r\nTransfer-Encoding: chunked\r\n";
    const path = `/?${"a".repeat(5000)}`;
    const answer = await ask(GET(`http://${site.address}${path}`, headers), "4\r\nbody\r\n0\r\n\r\n");
    expect(answer).toContain(
      JSON.stringify([path, { host: site.address, "transfer-encoding": "chunked", connection: "close" }, "body"]),
    );
    expect(end()[0]!.bytesOut).toBeGreaterThan(5000);
  });

  it("is dialled at the address that was checked, with no second look-up", async () => {
    using site = await echo();
    const { ask, resolve } = await proxyFor([`example.org:${site.port}`, site.address]);
    await ask(CONNECT(`example.org:${site.port}`));
    expect([resolve.mock.calls, site.connections]).toEqual([[["example.org"]], 1]);
  });

  it("that cannot be reached is a 502, and the entry says why", async () => {
    using rude = await listen(createServer((socket) => socket.once("data", () => socket.end("nonsense"))));
    const { ask, end } = await proxyFor(["unknown.example.org", rude.address]);
    expect(await ask(CONNECT("unknown.example.org:443"))).toMatch(
      /^HTTP\/1.1 502 .*unknown.example.org:443.*ENOTFOUND/,
    );
    expect(await ask(GET(`http://${rude.address}/`))).toMatch(/^HTTP\/1.1 502 /);
    expect(end()).toMatchObject([
      { allowed: true, requests: 1, failure: "ENOTFOUND" },
      { allowed: true, requests: 1, failure: "HPE_INVALID_CONSTANT" },
    ]);
  });
});

describe("what has leaked through other lists", () => {
  it.each(["CONNECT", "GET", "POST", "OPTIONS"])(
    "%s to a denied name is a 403 that names it, with no look-up",
    async (method) => {
      using site = await echo();
      const { ask, resolve, end } = await proxyFor(["example.org", site.address]);
      const target = `secret.example.net:${site.port}`;
      const answer = await ask(
        `${method} ${method === "CONNECT" ? target : `http://${target}/`} HTTP/1.1\r\nHost: example.org\r\n\r\n`,
      );
      expect(answer).toMatch(new RegExp(`^HTTP/1.1 403 Forbidden: ${target} is not on the allow-list\r\n`));
      expect([resolve.mock.calls, site.connections]).toEqual([[], 0]);
      expect(end()).toMatchObject([{ host: "secret.example.net", allowed: false, reason: "not-listed", requests: 1 }]);
    },
  );

  it("no spelling reaches an address that is not listed, and text that is no host is not stored", async () => {
    using site = await echo();
    const { ask, resolve, end } = await proxyFor([`*.example.com:${site.port}`]);
    const hosts = [
      "127.0.0.1",
      "127.1",
      "0x7f000001",
      "[::ffff:127.0.0.1]",
      "[::1%25.example.com]",
      "a.example.com@127.0.0.1",
      "localhost%00.example.com",
      "localhost\0.example.com",
    ];
    for (const host of hosts) {
      for (const sent of [CONNECT(`${host}:${site.port}`), GET(`http://${host}:${site.port}/`)])
        expect(await ask(sent)).toMatch(/^HTTP\/1.1 40[03] /);
    }
    expect(await ask(GET("/", `Host: a.example.com:${site.port}\r\n`))).toMatch(/^HTTP\/1.1 403 /);
    expect([resolve.mock.calls, site.connections]).toEqual([[], 0]);
    expect(end().map(({ host }) => host)).toEqual(["127.0.0.1", "[::ffff:7f00:1]", "(invalid host)"]);
  });

  it("an allowed name that resolves inward is refused", async () => {
    using site = await echo();
    const { ask } = await proxyFor([`example.org:${site.port}`]);
    expect(await ask(CONNECT(`example.org:${site.port}`))).toMatch(/^HTTP\/1.1 403 .*private address/);
    expect(site.connections).toBe(0);
  });

  it("limitproof itself is refused, though listed", async () => {
    using site = await echo();
    const { ask, resolve } = await proxyFor([site.address, "*.example.com"], { ownPort: site.port });
    for (const target of [site.address, "limitproof.example.com:443"])
      expect(await ask(CONNECT(target))).toMatch(/^HTTP\/1.1 403 .*own port/);
    expect([resolve.mock.calls, site.connections]).toEqual([[], 0]);
  });

  it("a redirect is passed back, and not followed", async () => {
    using other = await echo();
    using site = await listenHttp((_asked, response) =>
      response.writeHead(302, { location: `http://${other.address}/` }).end(),
    );
    const { ask } = await proxyFor([site.address]);
    expect(await ask(GET(`http://${site.address}/`))).toMatch(/^HTTP\/1.1 302 Found\r\nlocation: /);
    expect(other.connections).toBe(0);
  });

  it("a second request cannot ride on an allowed one", async () => {
    using other = await echo();
    const paths: unknown[] = [];
    using site = await listenHttp(({ url }, response) => (paths.push(url), response.end()));
    const { ask } = await proxyFor([site.address]);
    await ask(GET(`http://${site.address}/first`), GET(`http://${other.address}/second`));
    expect([other.connections, paths.includes("/second")]).toEqual([0, false]);
  });

  it("a TLS handshake for another name does not pass the tunnel", async () => {
    using site = await echo();
    const { ask, end } = await proxyFor([`example.org:${site.port}`, site.address]);
    const tunnel = CONNECT(`example.org:${site.port}`);
    expect(await ask(tunnel, await clientHello("example.net"))).toBe(OPENED);
    const own = await clientHello("example.org");
    expect(await ask(tunnel, own)).toBe(OPENED + own.toString("latin1"));
    expect(end()).toMatchObject([
      { host: "example.org", allowed: true, bytesOut: own.length },
      { host: "example.net", allowed: false, reason: "other-tls-name" },
    ]);
  });
});

describe("the caps of an execution", () => {
  it("bound its open connections", async () => {
    using site = await echo();
    const { ask, dial } = await proxyFor([site.address], { maxConnections: 1 });
    const held = dial();
    held.write(CONNECT(site.address));
    await once(held, "data");
    expect(await ask(CONNECT(site.address))).toMatch(/^HTTP\/1.1 503 .*cap on open connections/);
    await once(held.end(), "close");
    await expect.poll(() => ask(CONNECT(site.address))).toBe(OPENED);
  });

  it("bound its requests, and start again with the next", async () => {
    using site = await echo();
    const { ask, end, begin } = await proxyFor([site.address], { maxRequests: 1 });
    expect(await ask(CONNECT(site.address))).toBe(OPENED);
    expect(await ask(CONNECT(site.address))).toMatch(/^HTTP\/1.1 403 .*cap on requests/);
    end();
    const endNext = begin();
    expect(await ask(CONNECT(site.address))).toBe(OPENED);
    expect(endNext()).toMatchObject([{ requests: 1 }]);
  });

  it.each(["a tunnel", "a download", "an upload"])("bound the bytes of %s", async (kind) => {
    const [size, maxBytes] = [4_000_000, 200_000];
    let received = 0;
    using site = await listenHttp((asked, response) =>
      asked.on("data", (bytes) => (received += bytes.length)).on("end", () => response.end(Buffer.alloc(size))),
    );
    const { ask, end } = await proxyFor([site.address], { maxBytes });
    const url = `http://${site.address}/`;
    const sent = {
      "a tunnel": [CONNECT(site.address), GET("/", "Host: a\r\n")],
      "a download": [GET(url)],
      "an upload": [GET(url, `Content-Length: ${size}\r\n`), Buffer.alloc(size)],
    }[kind]!;
    expect((await ask(...sent)).length + received).toBeLessThan(maxBytes + 1000);
    expect(await ask(GET(url))).toMatch(/^HTTP\/1.1 403 .*cap on bytes/);
    expect(end()).toMatchObject([{ allowed: true }, { allowed: false, reason: "transfer-cap" }]);
  });

  it("bound its log, and no host is reached that the log has no room for", async () => {
    const { ask, end, events, resolve } = await proxyFor(["*.unknown.example"]);
    for (let index = 0; index < MAX_LOGGED_HOSTS + 5; index++) await ask(CONNECT(`${index}.example.net:443`));
    for (let index = 0; index < MAX_LOGGED_HOSTS; index++) await ask(CONNECT(`${index}.unknown.example:443`));
    expect(await ask(CONNECT("last.unknown.example:443"))).toMatch(/^HTTP\/1.1 403 .*cap on different hosts/);
    expect([end().length, events.length, resolve.mock.calls.length]).toEqual([200, 201, 100]);
    expect(events[MAX_LOGGED_HOSTS]).toMatchObject({ type: "notice", data: { code: "egress-log-full" } });
  });
});

it("holds traffic between two executions, and counts it to the second", async () => {
  using site = await echo();
  const { dial, end, begin, ask } = await proxyFor([site.address]);
  const kept = dial();
  kept.write(CONNECT(site.address));
  await once(kept, "data");
  expect(end()).toMatchObject([{ requests: 1, bytesOut: 0 }]);
  const [late, echoed] = [ask(CONNECT(site.address)), text(kept.end("late"))];
  await new Promise((done) => setTimeout(done, 50));
  expect([site.connections, kept.bytesRead]).toEqual([1, OPENED.length]);
  const endNext = begin();
  expect([await echoed, await late]).toEqual(["late", OPENED]);
  expect(endNext()).toMatchObject([{ requests: 1, bytesOut: 4, bytesIn: 4 }]);
});

it("logs a name that was still being looked up at the end", async () => {
  const { dial, resolve, end } = await proxyFor(["*.example.com"]);
  resolve.mockReturnValue(new Promise(() => {}));
  dial().write(CONNECT("secret.example.com:443"));
  await vi.waitUntil(() => resolve.mock.calls.length > 0);
  expect(end()).toMatchObject([{ host: "secret.example.com", allowed: true, failure: "UNRESOLVED" }]);
});

describe("an upstream proxy", () => {
  it("gets allowed hosts with its login, and never a refused or a private one", async () => {
    using tunnelled = await echo();
    using plain = await listenHttp(({ headers }, response) => response.end(`at ${headers.host}`));
    using upstream = await listenUpstream({
      "unknown.example.org:443": tunnelled.port,
      "unknown.example.org:80": plain.port,
    });
    const { ask, end } = await proxyFor(["*.example.org", tunnelled.address], { env: { HTTPS_PROXY: upstream.url } });
    expect(await ask(CONNECT("unknown.example.org:443"), "ping")).toBe(`${OPENED}ping`);
    expect(await ask(GET("http://unknown.example.org/a"))).toContain("at unknown.example.org");
    expect(await ask(CONNECT("unknown.example.net:443"))).toMatch(/^HTTP\/1.1 403 /);
    expect(await ask(CONNECT("inward.example.org:443"))).toMatch(/^HTTP\/1.1 403 /);
    expect(await ask(CONNECT(tunnelled.address))).toBe(OPENED);
    expect(await ask(CONNECT("b.unknown.example.org:443"))).toMatch(/^HTTP\/1.1 502 /);
    expect(upstream.asked).toEqual([
      "CONNECT unknown.example.org:443",
      "GET http://unknown.example.org/a",
      "CONNECT b.unknown.example.org:443",
    ]);
    expect(end().at(-1)).toMatchObject({ failure: "UPSTREAM_PROXY_403" });
  });

  it.each([
    ["example.org", true],
    [" localhost, .Example.org", true],
    ["a.example.org:443", true],
    ["*", true],
    ["ample.org", false],
    ["a.example.org:80", false],
    ["", false],
  ])("with NO_PROXY=%j is passed by: %s", (NO_PROXY, direct) => {
    const upstreamFor = upstreamFrom({ https_proxy: "proxy.example.com:3128", NO_PROXY });
    expect(upstreamFor({ host: "a.example.org", port: 443 }) === null).toBe(direct);
  });

  it("that is no HTTP proxy fails the run, without its password", () => {
    expect(() => upstreamFrom({ HTTPS_PROXY: "socks5://ada:secret@proxy.example.com" })).toThrow(
      /^The server's HTTPS_PROXY is not the URL of an HTTP proxy, so no allowed host can be reached.$/,
    );
  });
});
