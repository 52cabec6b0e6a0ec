import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { createServer, request, type IncomingMessage } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { buffer, json } from "node:stream/consumers";
import { runFolder } from "./lab-run";

const JSON_TYPE = { "content-type": "application/json" };
const PIPE_SILENCE_MS = 50;

export interface TamperedEngine {
  url: string;
  close: () => void;
}

interface Tampering {
  /** Another body for a request, or null to pass it on as it is. */
  rewrite?: (path: string, body: Buffer) => string | null;
  /** Whether an answer's body never comes, though its connection stays open. */
  withholds?: (path: string) => boolean;
  /** An error that the proxy gives in the engine's place, or null to pass the request on. */
  refuses?: (path: string, body: Buffer) => string | null;
  /** Changes to the engine's account of itself. */
  info?: object;
  /** Acts as libuv does on a Windows named pipe: once the client has ended its half, 50 ms of silence ends both. */
  namedPipe?: boolean;
}

function headOf({ method, url, headers }: IncomingMessage): string {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
  return `${method} ${url} HTTP/1.1\r\n${lines.join("")}\r\n`;
}

/** A real engine behind a socket that changes what passes, for faults that no daemon has on demand. */
export async function tamperedEngine(
  engine: { url: string },
  { rewrite, withholds, refuses, info, namedPipe }: Tampering,
): Promise<TamperedEngine> {
  const socketPath = engine.url.replace("unix://", "");
  const server = createServer(async (incoming, answer) => {
    const { method, url: path = "" } = incoming;
    const { "transfer-encoding": chunked, "content-length": length, ...headers } = incoming.headers;
    const body = await buffer(incoming);
    const message = refuses?.(path, body);
    if (message) return answer.writeHead(500, JSON_TYPE).end(JSON.stringify({ message }));
    request({ socketPath, method, path, headers, agent: false }, async (response) => {
      if (info && path.endsWith("/info")) {
        return void answer
          .writeHead(200, JSON_TYPE)
          .end(JSON.stringify({ ...((await json(response)) as object), ...info }));
      }
      answer.writeHead(response.statusCode!, response.headers).flushHeaders();
      if (withholds?.(path)) answer.once("close", () => response.destroy());
      else pipeline(response, answer, () => {});
    })
      .on("error", () => answer.destroy())
      .end(rewrite?.(path, body) ?? body);
  });
  server.on("upgrade", (incoming, client, rest) => {
    const daemon = connect({ path: socketPath, allowHalfOpen: true });
    daemon.write(headOf(incoming));
    daemon.write(rest);
    client.on("error", () => daemon.destroy()).pipe(daemon);
    daemon.on("error", () => client.destroy()).pipe(client);
    if (!namedPipe) return;
    client.once("end", () =>
      daemon.setTimeout(PIPE_SILENCE_MS, () => [client, daemon].forEach((end) => end.destroy())),
    );
  });
  const path = join(mkdtempSync(join(runFolder(), "tampered-")), "docker.sock");
  await once(server.listen(path), "listening");
  return { url: `unix://${path}`, close: () => server.close() };
}
