import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createServer, request, type RequestListener } from "node:http";
import { join } from "node:path";
import { buffer, json } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { connect, explainUnreachable } from "../../lib/docker/connect";
import type { Env } from "../../lib/docker/contexts";
import { discoverEndpoints } from "../../lib/docker/discovery";
import type { DockerApi } from "../../lib/docker/api";
import { frameReader } from "../../lib/docker/frames";
import { makeCertificates } from "../lab/certificates";
import { lacks, privateEngine, sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { forwardPort } from "../lab/forward-port";
import { makeSshHosts } from "../lab/ssh-host";

const folder = mkdtempSync("/tmp/limitproof-connect-");
afterAll(() => rmSync(folder, { recursive: true }));

const endpointAt = (DOCKER_HOST: string, env: Env = {}) => discoverEndpoints([], { DOCKER_HOST, ...env })[0]!;

async function open(url: string, env?: Env) {
  const connection = await connect(endpointAt(url, env), 60_000);
  onTestFinished(() => connection.api.close());
  return { ...connection, engine: connection.api };
}

async function whyNot(url: string, env?: Env, timeoutMs = 60_000) {
  const endpoint = endpointAt(url, env);
  const error = await connect(endpoint, timeoutMs).then(
    () => expect.unreachable("it connected"),
    (failure: unknown) => failure,
  );
  return explainUnreachable(endpoint, error);
}

let listeners = 0;
async function listen(answer: RequestListener): Promise<string> {
  const path = join(folder, `${listeners++}.sock`);
  const server = createServer(answer).listen(path);
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `unix://${path}`;
}

/** Executions need a stream that carries bytes both ways and outlives its half-close. */
async function expectTwoWayStream(engine: DockerApi, lab: LabEngine): Promise<void> {
  const id = await lab.run("--network", "none", TEST_IMAGE, "sleep", "120");
  const { stream } = await engine.exec(id, ["wc", "-c"]);
  stream.end(Buffer.alloc(300_000));
  let stdout = "";
  frameReader((_stream, bytes) => (stdout += bytes.toString()))(await buffer(stream));
  expect(stdout.trim()).toBe("300000");
}

describe("API versions", () => {
  it("agrees on one that the engine has, and reads its events", async () => {
    const lab = await sharedEngine("ok");
    const { engine, facts } = await open(lab.url);
    const newest = await lab.docker("version", "--format", "{{.Server.APIVersion}}");
    expect(facts.apiVersion).toBe(newest < "1.45" ? newest : "1.45");

    const events = await engine.events(new AbortController().signal);
    const id = await lab.run("--network", "none", TEST_IMAGE, "true");
    const actions = [];
    for await (const { Action, Actor } of events) {
      if (Actor.ID === id) actions.push(Action);
      if (actions.includes("die")) break;
    }
    expect(actions).toEqual(["create", "start", "die"]);
  });

  // Constructed: Docker 29.0's range of versions, in front of the real engine.
  it("works with an engine that refuses anything below 1.44", async () => {
    const socketPath = (await sharedEngine("ok")).url.replace("unix://", "");
    const url = await listen((incoming, reply) => {
      const [, version, path] = /^(?:\/v([\d.]+))?(\/.*)$/.exec(incoming.url ?? "") ?? [];
      if (version && (version < "1.44" || version > "1.52")) return reply.writeHead(400).end("unsupported version");
      request({ socketPath, path }, async (answer) => {
        if (path !== "/version") return answer.pipe(reply);
        reply.end(JSON.stringify({ ...((await json(answer)) as object), ApiVersion: "1.52", MinAPIVersion: "1.44" }));
      }).end();
    });
    const { engine, facts } = await open(url);
    expect(facts.apiVersion).toBe("1.45");
    expect(await engine.listImages()).toContain(`${TEST_IMAGE}:latest`);
  });
});

describe("behind a proxy", () => {
  /** Passes every request to the real engine without its headers, unless `answers` has a reply for its route. */
  async function proxied(answers: Record<string, string> = {}) {
    const lab = await sharedEngine("ok");
    const url = await listen((incoming, reply) => {
      const own = Object.entries(answers).find(([route]) => incoming.url?.includes(route));
      if (own) return reply.end(own[1]);
      const { method, url: path } = incoming;
      const target = {
        socketPath: lab.url.replace("unix://", ""),
        method,
        path,
        headers: { "content-type": "application/json" },
      };
      const onward = request(target, (answer) => {
        reply.writeHead(answer.statusCode!).flushHeaders();
        answer.pipe(reply);
      });
      incoming.pipe(onward.on("error", () => reply.destroy()));
    });
    return { lab, engine: (await open(url)).engine };
  }

  it("says that the proxy must pass on the upgrade", async () => {
    const { lab, engine } = await proxied();
    const id = await lab.run("--network", "none", TEST_IMAGE, "sleep", "120");
    await expect(engine.exec(id, ["cat"])).rejects.toThrow("must pass on the Connection and Upgrade headers");
  });

  // Constructed: no registry is in reach, and the lab's engine sends both forms.
  it.each([{ error: "no space left" }, { errorDetail: { message: "no space left" } }])(
    "fails a pull that ends in %j under status 200",
    async (line) => {
      const { engine } = await proxied({ "/images/create": `{"status":"Downloading"}\n${JSON.stringify(line)}\n` });
      await expect(engine.pullImage("any:1", () => {})).rejects.toThrow("no space left");
    },
  );
});

describe("when no engine answers", () => {
  it("says that nothing listens", async () => {
    expect((await whyNot(`unix://${folder}/absent.sock`)).cause.code).toBe("not-running");
  });

  it("says that it hangs", async () => {
    expect((await whyNot(await listen(() => {}), {}, 200)).cause.code).toBe("not-responding");
  });

  it.each([
    [200, "not-an-engine"],
    [404, "not-an-engine"],
    [403, "permission-denied"],
  ])("takes a web server's %i for %s", async (status, code) => {
    const url = await listen((_request, reply) => reply.writeHead(status).end("<html></html>"));
    expect((await whyNot(url)).cause.code).toBe(code);
  });

  it("follows no redirect", async () => {
    const asked: unknown[] = [];
    const url = await listen((incoming, reply) => {
      asked.push(incoming.url);
      reply.writeHead(302, { location: "/elsewhere" }).end();
    });
    expect((await whyNot(url)).cause.code).toBe("not-an-engine");
    expect(asked).toEqual(["/_ping"]);
  });

  it("names a DOCKER_HOST that is wrong", async () => {
    const { cause, fix } = await whyNot(`${folder}/docker.sock`);
    expect(cause.message).toContain(`DOCKER_HOST is wrong: a socket's path needs its scheme; try unix://${folder}`);
    expect(fix.commands).toEqual(["unset DOCKER_HOST"]);
  });
});

describe.skipIf(lacks("lab", "openssl"))("over TLS", () => {
  const [certs, strangers] = [join(folder, "certs"), join(folder, "strangers")];
  const verifying = (DOCKER_CERT_PATH: string) => ({ DOCKER_TLS_VERIFY: "1", DOCKER_CERT_PATH });
  let lab: LabEngine;
  let url: string;

  beforeAll(async () => {
    await Promise.all([certs, strangers].map(makeCertificates));
    const files = [`--tlscacert=${certs}/ca.pem`, `--tlscert=${certs}/server.pem`, `--tlskey=${certs}/server-key.pem`];
    const daemon = (lab = await privateEngine({ flags: ["--host=tcp://127.0.0.1:2376", "--tlsverify", ...files] }));
    const forwarded = await forwardPort(daemon.pid, 2376);
    url = `tcp://127.0.0.1:${forwarded.port}`;
    return async () => {
      forwarded.close();
      await daemon.down();
    };
  });

  it("carries streams", async () => {
    await expectTwoWayStream((await open(url, verifying(certs))).engine, lab);
  });

  it("says that TLS is needed", async () => {
    expect((await whyNot(url)).fix.commands).toEqual(["export DOCKER_TLS_VERIFY=1"]);
  });

  it("does not trust another authority's engine", async () => {
    expect((await whyNot(url, verifying(strangers))).cause.message).toContain("is not trusted");
  });

  it.each([
    ["is missing", [], "does not accept this client's certificate"],
    ["is another authority's", [strangers, strangers], "does not accept this client's certificate"],
    ["does not match its key", [certs, strangers], "cannot be used"],
  ])("says so when the client's certificate %s", async (name, [cert, key], message) => {
    const mixed = join(folder, name);
    mkdirSync(mixed);
    for (const [file, from] of Object.entries({ "ca.pem": certs, "cert.pem": cert, "key.pem": key })) {
      if (from) copyFileSync(join(from, file), join(mixed, file));
    }
    expect((await whyNot(url, verifying(mixed))).cause.message).toContain(message);
  });
});

describe.skipIf(lacks("lab", "ssh", "sshd"))("over ssh", () => {
  beforeAll(async () => {
    vi.stubEnv("PATH", `${await makeSshHosts(join(folder, "ssh"))}:${process.env.PATH}`);
    return () => vi.unstubAllEnvs();
  });

  it("carries streams", async () => {
    const lab = await sharedEngine("ok");
    await expectTwoWayStream((await open(lab.url.replace("unix://", "ssh://box"))).engine, lab);
  });

  it.each([
    ["unknown-box", "The host key of unknown-box is unknown, or has changed."],
    ["locked-box", "locked-box accepts none of this user's ssh keys."],
    ["box", "ssh reaches box, but Docker is not running there."],
  ])("says what stops it at %s", async (host, message) => {
    expect((await whyNot(`ssh://${host}${folder}/absent.sock`)).cause.message).toBe(message);
  });
});
