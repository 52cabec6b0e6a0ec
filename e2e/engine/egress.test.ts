import { createHash, randomBytes } from "node:crypto";
import { connect, createServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import type { ExecutionRequest } from "../../lib/contract";
import { RELAY_PORT } from "../../lib/egress/environment";
import { egressForModels } from "../../lib/present/egress";
import { debianBusybox } from "../lab/debian-busybox";
import { derivedImage } from "../lab/derived-image";
import { lacks, sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { listen, listenDns, listenHttp, NO_UPSTREAM, type Listener } from "../lab/listeners";
import { verdictOf } from "../lab/looking";
import { startServer, stopUnshared, type LabServer } from "../lab/server";
import { tamperedEngine } from "../lab/tampered-engine";

const LARGE = randomBytes(6 << 20);
const HUGE = Buffer.concat(Array(8).fill(LARGE));
const sha256 = (bytes: Buffer) => createHash("sha256").update(bytes).digest("hex");
const NO_PYTHON = "rm /usr/bin/python3";

let engine: LabEngine;
let server: LabServer;
let site: Listener;
let denied: Listener;
let dns: Awaited<ReturnType<typeof listenDns>>;
let config: string;
let url: string;

const run = (request: ExecutionRequest, on = server) => on.client.run({ profile: "listed", ...request });
const get = (address: string) =>
  `import urllib.request\nprint(urllib.request.urlopen("${address}").read().decode(), end="")`;

/** An engine that ignores the wish for no network, from the nth sandbox that has it. */
function connectedFrom(nth: number) {
  let seen = 0;
  const withNetwork = (key: string, value: unknown) => (/^Network(Mode|Disabled)$/.test(key) ? undefined : value);
  return tamperedEngine(engine, {
    rewrite(path, body) {
      const isolated =
        path.includes("/containers/create?name=limitproof-") &&
        body.includes('"NetworkMode":"none"') &&
        body.includes('"OpenStdin":true');
      return isolated && ++seen >= nth ? JSON.stringify(JSON.parse(String(body)), withNetwork) : null;
    },
  });
}

beforeAll(async () => {
  engine = await sharedEngine("ok");
  site = await listenHttp(async (asked, response) => {
    if (asked.url === "/large") response.end(LARGE);
    else if (asked.url === "/huge") response.end(HUGE);
    else if (asked.url === "/cut") response.write(LARGE, () => response.destroy());
    else response.end(asked.headers["content-length"] ? sha256(await buffer(asked)) : "hello");
  });
  denied = await listenHttp((_asked, response) => response.end("leaked"));
  dns = await listenDns(["example.org", "example.net"]);
  url = `http://example.org:${site.port}`;
  config = `egress: { resolver: "${dns.address}", maxTransfer: 64m }
profiles:
  listed: { limits: { network: { mode: allow, hosts: ["example.org:${site.port}", "${site.address}"] } } }`;
  server = await startServer({ engines: { engine }, config, env: NO_UPSTREAM });
});
afterAll(async () => {
  await server.stop();
  for (const each of [site, denied, dns]) each[Symbol.dispose]();
});

describe("an allow-list", () => {
  it("reaches a listed host and no other, and says so everywhere", async () => {
    const refusedUrl = `http://example.net:${denied.port}`;
    const execution = await run({ code: `${get(url)}\n${get(refusedUrl)}` });
    const [called, refused] = [`example.org:${site.port}`, `example.net:${denied.port}`];
    expect(execution).toMatchObject({
      stdout: "hello",
      exitCode: 1,
      assurance: "held",
      leftoverProcesses: 0,
      artifacts: [],
    });
    expect(execution.stderr).toContain(`403: Forbidden: ${refused} is not on the allow-list`);
    expect(execution.summary).toContain(`The proxy refused ${refused}.`);
    expect(execution.egress).toMatchObject([
      { host: "example.org", port: site.port, allowed: true, requests: 1 },
      { host: "example.net", port: denied.port, allowed: false, requests: 1, bytesOut: 0, bytesIn: 0 },
    ]);
    expect([denied.connections, dns.asked.includes("example.net")]).toEqual([0, false]);
    expect(verdictOf(execution, "network")).toMatchObject({
      status: "enforced",
      effective: { value: { mode: "none" } },
      summary: expect.stringMatching(/only loopback.*kernel.*limitproof holds the list/),
    });
    expect(egressForModels(execution).join("\n")).toMatch(
      new RegExp(`^Called: ${called} .*\nRefused: ${refused} .*\nA retry`),
    );

    const { items: events } = await server.client.listEvents(execution.id);
    expect(events.filter(({ type }) => type === "egress")).toMatchObject([
      { data: { allowed: true } },
      { data: { allowed: false } },
    ]);
    const read = async (path: string) => (await server.fetch(`/api/v1/${path}`)).text();
    expect(await read(`executions/${execution.id}/report`)).toMatch(
      new RegExp(`Hosts.*${called}.*Allowed.*${refused}.*Refused`, "s"),
    );
    expect(await read("executions/export?format=csv&refused=true")).toContain(`,${called},${refused},`);
    const found = async (query: string) =>
      JSON.parse(await read(`executions?${query}`)).items.map(({ id }: { id: string }) => id);
    expect([await found("called=example.net"), await found("called=example.com")]).toEqual([[execution.id], []]);
  });

  it("leaves no way round the proxy, and no resolver", async () => {
    const before = [site.connections, dns.asked.length];
    const code = `import socket
print([name for _, name in socket.if_nameindex() if not name.endswith("0") or name.startswith("eth")])
for host in "127.0.0.1", "example.org":
    try: socket.create_connection((host, ${site.port}), 2)
    except OSError as error: print(type(error).__name__)`;
    const execution = await run({ code });
    expect(execution).toMatchObject({ stdout: "['lo']\nConnectionRefusedError\ngaierror\n", egress: [] });
    expect([site.connections, dns.asked.length]).toEqual(before);
  });

  it.skipIf(lacks("lab"))(
    "is not enforced, and no code runs, where the engine gives the sandbox a network",
    async () => {
      const connected = await connectedFrom(1);
      const other = await startServer({ engines: { connected }, config, env: NO_UPSTREAM });
      onTestFinished(() => other.stop().then(connected.close));
      const execution = await run({ code: get(url) }, other);
      expect(execution).toMatchObject({ outcome: "refused", stdout: "", egress: [] });
      expect(verdictOf(execution, "network").status).toBe("not-enforced");
    },
  );

  it("is narrowed by a request, and never widened", async () => {
    const asking = (...hosts: string[]) => run({ code: get(url), limits: { network: { mode: "allow", hosts } } });
    expect((await asking(site.address)).egress).toMatchObject([{ host: "example.org", reason: "not-listed" }]);
    await expect(asking(denied.address)).rejects.toMatchObject({ code: "forbidden" });
  });

  it("never leads to limitproof's own port", async () => {
    const free = await listen(createServer());
    free[Symbol.dispose]();
    const own = await startServer({
      engines: { engine },
      config: `profiles: { listed: { limits: { network: { mode: allow, hosts: ["${free.address}"] } } } }`,
      flags: ["--port", String(free.port)],
      env: NO_UPSTREAM,
    });
    onTestFinished(() => own.stop().then(() => {}));
    expect((await run({ code: get(own.url) }, own)).egress).toMatchObject([{ allowed: false, reason: "own-port" }]);
  });

  it("stops at the cap on bytes", async () => {
    const code = `import urllib.request\nfor _ in range(20): urllib.request.urlopen("${url}/large").read()`;
    const { egress, exitCode } = await run({ code });
    expect([exitCode, egress]).toMatchObject([1, [{ requests: 11 }, { reason: "transfer-cap" }]]);
    expect(egress[0]!.bytesIn).toBeLessThanOrEqual(64 << 20);
  });

  it.skipIf(lacks("lab"))("works on a remote engine", async () => {
    using port = await listen(
      createServer({ allowHalfOpen: true }, (outer) => {
        const inner = connect({ path: engine.url.replace("unix://", ""), allowHalfOpen: true });
        outer
          .on("close", () => inner.destroy())
          .pipe(inner)
          .on("error", () => outer.destroy())
          .pipe(outer);
      }),
    );
    const through = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"];
    const remote = await startServer({
      engines: { far: { url: `tcp://${port.address}` } },
      config,
      through,
      env: NO_UPSTREAM,
    });
    try {
      const execution = await run({ code: get(url) }, remote);
      expect(execution).toMatchObject({ stdout: "hello", assurance: "held", egress: [{ allowed: true }] });
      expect(verdictOf(execution, "network").evidence).toContainEqual(expect.objectContaining({ inside: true }));
    } finally {
      await stopUnshared(remote);
    }
  });
});

describe.skipIf(lacks("lab"))("the proof of the network", () => {
  it("reaches an allowed listener, and neither a denied one nor one around the proxy", async () => {
    const [proof] = (await server.client.prove({ limits: ["network"] })).proofs;
    expect(proof).toMatchObject({
      result: "holds",
      allowList: { observed: expect.stringMatching(/^Reached the allowed/) },
    });
    const { egress } = await server.client.getExecution(proof!.allowList!.executionId);
    expect(egress.map(({ allowed }) => allowed)).toEqual([true, false]);
  });

  it("does not hold where that sandbox alone has a network, in an image with only Node", async () => {
    const [connected, image] = [await connectedFrom(2), await derivedImage(engine, NO_PYTHON, [])];
    const other = await startServer({
      engines: { connected },
      config: `profiles: { strict: { image: "${image}" } }`,
      env: NO_UPSTREAM,
    });
    onTestFinished(() => other.stop().then(connected.close));
    const [proof] = (await other.client.prove({ limits: ["network"] })).proofs;
    expect(proof).toMatchObject({
      result: "does-not-hold",
      allowList: { observed: "Reached a listener around the proxy" },
    });
    const { stdout } = await other.client.getExecution(proof!.allowList!.executionId);
    expect(stdout.split("\n").sort()).toEqual(["", "allowed=reached", "around=reached", "denied=403"]);
  });
});

describe("the relay", () => {
  const TRAFFIC = `const hash = (bytes) => require("crypto").createHash("sha256").update(bytes).digest("hex");
const get = async (path, options) => Buffer.from(await (await fetch(process.env.URL + path, options)).arrayBuffer());
// As Node 22 does when it heeds the proxy variables itself.
process.emitWarning("It is experimental.", { code: "UNDICI-EHPA" });
(async () => {
  const [large, ...again] = await Promise.all([1, 2, 3].map(() => get("/large")));
  const small = await Promise.all(Array.from({ length: 40 }, () => get("/")));
  console.log(hash(large), again.every((each) => each.equals(large)), small.join("").length);
  console.log(String(await get("/", { method: "POST", body: large })), await get("/cut").catch(() => "cut"));
})();`;

  it.each(["Python", "Node"])("in %s carries many connections at once, both ways, byte for byte", async (language) => {
    const image = language === "Python" ? TEST_IMAGE : await derivedImage(engine, NO_PYTHON, []);
    const execution = await run({ language: "node", image, code: TRAFFIC, env: { URL: url } });
    const stdout = `${sha256(LARGE)} true 200\n${sha256(LARGE)} cut\n`;
    expect(execution).toMatchObject({ stdout, stderr: "", assurance: "held", leftoverProcesses: 0 });
    expect(execution.egress[0]!.bytesOut).toBeGreaterThan(LARGE.length);
  });

  it("holds a download back for a program that is slow to read, and keeps a tunnel through an interrupt", async () => {
    const step = (code: string, timeoutMs?: number) => run({ repl: "slow", code, timeoutMs });
    const first = await step(
      `import hashlib, http.client, time
tunnel = http.client.HTTPConnection("127.0.0.1", ${RELAY_PORT})
tunnel.set_tunnel("example.org", ${site.port})
tunnel.request("GET", "/huge")
answer = tunnel.getresponse()
time.sleep(60)`,
      3000,
    );
    expect(first).toMatchObject({ outcome: "timed-out", repl: { stateKept: true } });
    expect(first.egress[0]!.bytesIn).toBeLessThan(HUGE.length / 2);
    const second = await step("print(hashlib.sha256(answer.read()).hexdigest())");
    expect(second).toMatchObject({ stdout: `${sha256(HUGE)}\n`, egress: [{ requests: 0 }] });
    expect(first.egress[0]!.bytesIn + second.egress[0]!.bytesIn).toBeGreaterThan(HUGE.length);
  });

  it.skipIf(lacks("lab")).each(["bookworm", "sid"])("works with nothing but the BusyBox of %s", async (suite) => {
    const applets = "for a in $(busybox --list); do [ $a = busybox ] || busybox ln -sf /bin/busybox /bin/$a; done";
    const line = `rm /usr/bin/python3 /usr/bin/node /usr/bin/bash; ${applets}`;
    const id = await engine.docker("create", "--network", "none", TEST_IMAGE, "busybox", "sh", "-ec", line);
    await engine.docker("cp", await debianBusybox(suite), `${id}:/bin/busybox`);
    await engine.docker("start", "--attach", id);
    const image = await engine
      .docker("commit", id, `limitproof-test/relay-${suite}`)
      .then(() => `limitproof-test/relay-${suite}`);
    onTestFinished(() => engine.docker("rm", id).then(() => void engine.docker("rmi", "--force", image)));
    const code = `wget -qO- ${url}/large | sha256sum; wget -qO- --post-data hello ${url}; wget -q http://example.net`;
    const execution = await run({ language: "shell", image, code });
    const stdout = `${sha256(LARGE)}  -\n${sha256(Buffer.from("hello"))}`;
    expect(execution).toMatchObject({
      stdout,
      stderr: expect.stringContaining("403"),
      assurance: "held",
      leftoverProcesses: 0,
    });
  });

  it("fails the run with the cause where the image has nothing to relay with", async () => {
    const image = await derivedImage(engine, "rm /usr/bin/python3 /usr/bin/node", []);
    const execution = await run({ language: "shell", image, code: "echo ran" });
    expect(execution).toMatchObject({ outcome: "error", cause: { code: "no-relay" }, stdout: "", startedAt: null });
  });

  const RELAY_PID = `import glob, os
relay = next(path.split("/")[2] for path in glob.glob("/proc/[0-9]*/cmdline") if "\\0-S\\0" in open(path).read())`;

  it("has the program's own rights, and is cut off when the program speaks for it", async () => {
    const code = `${RELAY_PID}
rights = lambda pid: [line for line in open(f"/proc/{pid}/status") if line.startswith(("Uid", "Gid", "Cap", "NoNew", "Seccomp"))]
print(rights(relay) == rights("self"))
os.write(os.open(f"/proc/{relay}/fd/1", os.O_WRONLY), b"\\2\\0\\0\\0\\1\\xff\\xff\\xff\\xff")
while os.path.exists(f"/proc/{relay}/fd/1"): pass
${get(url)}`;
    const execution = await run({ code });
    expect(execution).toMatchObject({ stdout: "True\n", exitCode: 1, assurance: "held", egress: [] });
    const { items } = await server.client.listEvents(execution.id);
    expect(items).toContainEqual(expect.objectContaining({ data: expect.objectContaining({ code: "relay-cut-off" }) }));
  });

  it("is started again for a REPL's next step, and each step has its own count", async () => {
    const step = (code: string) => run({ repl: "relay", code });
    expect((await step(`${get(url)}\n${RELAY_PID}\nos.kill(int(relay), 9)`)).egress).toMatchObject([{ requests: 1 }]);
    const second = await step(`${get(url)}\n${get(url)}`);
    expect(second).toMatchObject({ stdout: "hellohello", egress: [{ requests: 2 }], repl: { step: 2 } });
    expect((await step("1")).egress).toEqual([]);
  });
});
