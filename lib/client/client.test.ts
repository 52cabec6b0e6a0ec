import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { Client } from "./client";

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  return { client: new Client({ url, token: "secret" }), close };
}

const JSON_TYPE = { "content-type": "application/json" };
const STREAM_TYPE = { "content-type": "text/event-stream" };

test("a run carries the token, the idempotency key and the request", async () => {
  const seen: { request: IncomingMessage; body: string }[] = [];
  const { client } = await serve(async (request, response) => {
    seen.push({ request, body: await text(request) });
    response.writeHead(201, JSON_TYPE).end('{"id":"a"}');
  });
  expect(await client.run({ code: "print(1)" }, { idempotencyKey: "k" })).toEqual({ id: "a" });
  expect(seen[0]?.request.url).toBe("/api/v1/executions");
  expect(seen[0]?.request.headers).toMatchObject({ authorization: "Bearer secret", "idempotency-key": "k" });
  expect(seen[0]?.body).toBe('{"code":"print(1)"}');
});

test("ids, paths and filters stay text in an address", () => {
  const client = new Client({ url: "http://host" });
  expect(client.artifactUrl("a/b", "out/#1 ?.png")).toBe(
    "http://host/api/v1/executions/a%2Fb/artifacts/out/%231%20%3F.png",
  );
  expect(client.exportUrl("csv", { q: "a&b=+", engine: undefined })).toBe(
    "http://host/api/v1/executions/export?format=csv&q=a%26b%3D%2B",
  );
});

test.each([
  [404, JSON_TYPE, '{"error":{"code":"not-found","message":"No such execution"}}', "not-found"],
  [502, { "content-type": "text/html" }, "<h1>Bad gateway</h1>", "bad-response"],
  [200, { "content-type": "text/html" }, "<h1>Another app</h1>", "bad-response"],
])("HTTP %i with %o and %s fails as %s", async (status, headers, body, code) => {
  const { client } = await serve((_, response) => response.writeHead(status, headers).end(body));
  await expect(client.getExecution("a")).rejects.toMatchObject({ name: "ApiError", code, status });
  await expect(client.watch().next()).rejects.toMatchObject({ name: "ApiError", code, status });
});

test("a server that is down is unreachable, and an abort is not an API error", async () => {
  const { client, close } = await serve(() => undefined);
  await expect(client.listEngines({ signal: AbortSignal.abort() })).rejects.toMatchObject({ name: "AbortError" });
  close();
  await expect(client.listEngines()).rejects.toMatchObject({ code: "unreachable", status: null });
});

test("a stream survives a character split across chunks, and leaving the loop closes it", async () => {
  let closed: Promise<unknown> | undefined;
  const { client } = await serve((_, response) => {
    closed = once(response, "close");
    const bytes = Buffer.from('event: heartbeat\ndata: {"at":"é"}\n\n');
    response.writeHead(200, STREAM_TYPE).write(bytes.subarray(0, -5), () => response.write(bytes.subarray(-5)));
  });
  const messages = [];
  for await (const message of client.watch()) {
    messages.push(message);
    break;
  }
  expect(messages).toEqual([{ type: "heartbeat", data: { at: "é" } }]);
  await closed;
});

test("a stream that is cut fails as unreachable", async () => {
  const { client, close } = await serve((_, response) => {
    response.writeHead(200, STREAM_TYPE).write("event: heartbeat\ndata: {}\n\n");
  });
  const stream = client.watch();
  await stream.next();
  close();
  await expect(stream.next()).rejects.toMatchObject({ code: "unreachable" });
});
