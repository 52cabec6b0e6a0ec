import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type RequestListener, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect, type AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, expect, it } from "vitest";
import { postWebhook } from "../../lib/alerts/post-webhook";
import { messageFor, testMessage } from "../../lib/alerts/wording";
import { makeCertificates } from "../lab/certificates";
import { folderWith } from "../lab/commands";
import { sharedEngine } from "../lab/engines";
import { startServer, type LabServer } from "../lab/server";

const SECRET = `whsec_${Buffer.from("a key for this test alone").toString("base64")}`;

type Answer = [status: number, body: string];
const discordError = (message: string, code: number) => `{"message": "${message}", "code": ${code}}`;

/** By path. The Slack and Discord ones stand in for those services, and answer as their documentation says. */
const RECEIVERS: Record<string, (body: string, headers: Record<string, string>) => Answer> = {
  slack: (body) => (JSON.parse(body).text ? [200, "ok"] : [400, "no_text"]),
  "slack-archived": () => [410, "channel_is_archived"],
  "slack-removed": () => [404, "no_service"],
  "slack-prohibited": () => [403, "action_prohibited"],
  discord(body) {
    const { content } = JSON.parse(body);
    if (!content) return [400, discordError("Cannot send an empty message", 50006)];
    return content.length > 2000 ? [400, discordError("Invalid Form Body", 50035)] : [204, ""];
  },
  "discord-deleted": () => [404, discordError("Unknown Webhook", 10015)],
  "being-deployed": () => [404, "Cannot POST /being-deployed"],
  library(body, headers) {
    try {
      new Webhook(SECRET).verify(body, headers);
      return [200, ""];
    } catch {
      return [401, "bad_signature"];
    }
  },
};

const receive: RequestListener = async (request, response) => {
  const [status, body] = RECEIVERS[request.url!.slice(1)]!(await text(request), request.headers as never);
  response.writeHead(status).end(body);
};

const listeners: Server[] = [];
async function listen(listener: Server): Promise<number> {
  listeners.push(listener);
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return (listener.address() as AddressInfo).port;
}

const tunnels: { to: string; login?: string }[] = [];
let ports: Record<"plain" | "outside" | "exempt", number>;
let server: LabServer;

beforeAll(async () => {
  const folder = await makeCertificates(folderWith());
  const tls = { cert: readFileSync(join(folder, "server.pem")), key: readFileSync(join(folder, "server-key.pem")) };
  ports = {
    plain: await listen(createServer(receive)),
    outside: await listen(createTlsServer(tls, receive)),
    exempt: await listen(createTlsServer(tls, receive)),
  };
  // Stands in for a company's proxy. Whatever it is asked for, it leads only to this test's receiver.
  const proxy = createServer().on("connect", ({ url, headers }, client) => {
    tunnels.push({ to: url!, login: headers["proxy-authorization"] });
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    const upstream = connect(ports.outside, "127.0.0.1");
    for (const socket of [client, upstream]) socket.on("error", () => {});
    client.pipe(upstream).pipe(client);
  });
  const config = `webhooks:
  - { name: slack, url: "https://127.0.0.1:${ports.outside}/slack" }
  - { name: discord, url: "https://127.0.0.1:${ports.exempt}/discord" }
  - { name: library, url: "http://127.0.0.1:${ports.plain}/library", secret: "${SECRET}" }
  - { name: unsigned, url: "http://127.0.0.1:${ports.plain}/library" }`;
  const env = {
    https_proxy: undefined,
    no_proxy: undefined,
    HTTPS_PROXY: `http://ops:hidden-word@127.0.0.1:${await listen(proxy)}`,
    NO_PROXY: `127.0.0.1:${ports.exempt}`,
    NODE_EXTRA_CA_CERTS: join(folder, "ca.pem"),
  };
  server = await startServer({ engines: { ok: await sharedEngine("ok") }, config, env });
});
afterAll(async () => {
  await server.stop();
  for (const listener of listeners) listener.close().closeAllConnections();
});

it("delivers to Slack through HTTPS_PROXY, to Discord under NO_PROXY, and to the Standard Webhooks library", async () => {
  const details = [];
  for (const name of ["slack", "discord", "library", "unsigned"])
    details.push((await server.client.testWebhook(name)).detail);
  expect(details).toEqual(["HTTP 200", "HTTP 204", "HTTP 200", "HTTP 401: bad_signature"]);
  expect(tunnels).toEqual([{ to: `127.0.0.1:${ports.outside}`, login: `Basic ${btoa("ops:hidden-word")}` }]);
  expect(server.log()).not.toContain("hidden-word");
  expect(() =>
    server
      .log()
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).not.toThrow();
});

const post = (path: string, message: object) => {
  const hook = { name: path, url: `http://127.0.0.1:${ports.plain}/${path}`, secret: null };
  return postWebhook(hook, "id", JSON.stringify(message), new AbortController().signal);
};

it.each([
  ["slack-archived", "HTTP 410: channel_is_archived", null],
  ["slack-removed", "HTTP 404: no_service", null],
  ["slack-prohibited", "HTTP 403: action_prohibited", null],
  ["discord-deleted", "HTTP 404: Unknown Webhook", null],
  ["being-deployed", "HTTP 404", 0],
])("%s gives %s, and a retry after %s", async (path, detail, retryAfterMs) => {
  expect(await post(path, testMessage(path, "admin"))).toMatchObject({ attempt: { detail }, retryAfterMs });
});

it("fits a long alert to Discord, where it pings nobody", async () => {
  const cause = { code: "unknown", message: "@everyone ".repeat(300) };
  const alert = { id: "a", kind: "engine-unreachable", engine: "ok", limits: [], cause, fix: null, example: null };
  const message = messageFor({ status: "firing", alert } as never, Date.now(), server.url);
  expect(message).toMatchObject({ allowed_mentions: { parse: [] } });
  expect((await post("discord", message)).attempt.detail).toBe("HTTP 204");
});
