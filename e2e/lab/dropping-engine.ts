import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { createServer, request, type IncomingMessage } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { buffer } from "node:stream/consumers";
import { runFolder } from "./lab-run";

const LIMITS = /^(NanoCpus|Memory|PidsLimit|Cpuset|Blkio|NetworkMode|ReadonlyRootfs|Cap(Add|Drop)|SecurityOpt)/;

function withoutLimits(body: Buffer): string {
  return JSON.stringify(JSON.parse(body.toString()), (key, value: unknown) => {
    if (LIMITS.test(key)) return undefined;
    return key.startsWith("/") && typeof value === "string" ? value.replace(/,size=\d+/, "") : value;
  });
}

function headOf({ method, url, headers }: IncomingMessage): string {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
  return `${method} ${url} HTTP/1.1\r\n${lines.join("")}\r\n`;
}

/** A real engine behind a socket that silently takes the limits out of each create request. No daemon drops them all. */
export async function droppingEngine(engine: { url: string }): Promise<{ url: string; close: () => void }> {
  const socketPath = engine.url.replace("unix://", "");
  const server = createServer(async (incoming, answer) => {
    const { method, url: path = "" } = incoming;
    const { "transfer-encoding": chunked, "content-length": length, ...headers } = incoming.headers;
    const body = await buffer(incoming);
    request({ socketPath, method, path, headers, agent: false }, (response) => {
      answer.writeHead(response.statusCode!, response.headers).flushHeaders();
      pipeline(response, answer, () => {});
    })
      .on("error", () => answer.destroy())
      .end(path.includes("/containers/create") ? withoutLimits(body) : body);
  });
  server.on("upgrade", (incoming, client, rest) => {
    const daemon = connect({ path: socketPath, allowHalfOpen: true });
    daemon.write(headOf(incoming));
    daemon.write(rest);
    client.on("error", () => daemon.destroy()).pipe(daemon);
    daemon.on("error", () => client.destroy()).pipe(client);
  });
  const path = join(mkdtempSync(join(runFolder(), "dropping-")), "docker.sock");
  await once(server.listen(path), "listening");
  return { url: `unix://${path}`, close: () => server.close() };
}
