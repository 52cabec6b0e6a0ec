import { once } from "node:events";
import { request, type IncomingMessage, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { connect as connectTls } from "node:tls";
import { isAddress, parseDestination, type Destination } from "../contract";
import type { Call } from "./call";
import { dial } from "./router";
import { withoutBrackets } from "./upstream";

/** The headers that are about one hop. */
const HOP = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade)$/i;
const NOT_SENT_ON = /^(host|expect)$/i;
/** Node frames the answer anew, in a way that the program's version of HTTP can read. */
const NOT_SENT_BACK = /^transfer-encoding$/i;

/** What a request to a proxy names. BusyBox's wget asks for HTTPS in this way too, and not with a tunnel. */
export interface Target {
  destination: Destination;
  secure: boolean;
  path: string;
}

/** A URL parser would mend what it does not understand, and the host must be refused instead. */
export function parseTarget(url: string): Target | null {
  const [, s, authority = "", path = ""] = /^http(s?):\/\/([^/?#]*)([^#]*)/i.exec(url) ?? [];
  const destination = parseDestination(authority, s ? 443 : 80);
  return destination && { destination, secure: Boolean(s), path: path.startsWith("/") ? path : `/${path}` };
}

function headersOf({ rawHeaders }: IncomingMessage, dropped: RegExp): string[] {
  const kept = rawHeaders.filter((_text, index) => {
    const name = rawHeaders[index - (index % 2)] ?? "";
    return !HOP.test(name) && !dropped.test(name);
  });
  return [...kept, "Connection", "close"];
}

/** A path or a header carries data as well as a body does. */
const headBytes = (firstLine: string, headers: string[]): number => [firstLine, ...headers, "", ""].join("\r\n").length;

/** An iterator gives all that is waiting at once. A body in chunks of one byte would otherwise cost a write for each. */
const inLargePieces = (body: IncomingMessage): Readable => Readable.from(body, { objectMode: false });

async function connectFor(call: Call, secure: boolean): Promise<Socket> {
  const { destination, route, signal } = call;
  // Many proxies open tunnels only to port 443.
  if (!secure) return "upstream" in route ? route.upstream.connect(signal) : dial(destination, route, signal);
  const { host } = destination;
  const names = { host: withoutBrackets(host), servername: isAddress(host) ? "" : host };
  const socket = connectTls({ ...names, socket: await dial(destination, route, signal) });
  socket.on("error", () => {});
  await once(socket, "secureConnect", { signal });
  return socket;
}

/** Sends a plain request on, and its answer back. A redirect is an answer like any other, and is never followed. */
export async function forward(
  call: Call,
  { destination: { host, port }, secure, path }: Target,
  asked: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const socket = await call.inTime(connectFor(call, secure));
  const upstream = !secure && "upstream" in call.route ? call.route.upstream : null;
  // The program's own Host header could choose another site at the same address.
  const authority = port === (secure ? 443 : 80) ? host : `${host}:${port}`;
  const headers = ["Host", authority, ...headersOf(asked, NOT_SENT_ON)];
  await call.carry("bytesOut", headBytes(`${asked.method} ${path} HTTP/1.1`, headers));
  const sent = request({
    method: asked.method,
    path: upstream ? `http://${authority}${path}` : path,
    headers: [...headers, ...(upstream?.headers ?? [])] as unknown as Record<string, string>,
    createConnection: () => socket,
    signal: call.signal,
  });
  // A server may answer before it has the whole body, so a failure to send the rest must not end the exchange.
  const body = call.meter("bytesOut").on("error", (error) => sent.destroy(error));
  inLargePieces(asked)
    .on("error", (error) => sent.destroy(error))
    .pipe(body)
    .pipe(sent.on("error", () => {}));

  const [answer] = (await once(sent, "response", { signal: call.signal })) as [IncomingMessage];
  const { statusCode = 0, statusMessage, rawHeaders } = answer.on("error", () => {});
  await call.carry("bytesIn", headBytes(`HTTP/1.1 ${statusCode} ${statusMessage}`, rawHeaders));
  response.writeHead(statusCode, statusMessage, headersOf(answer, NOT_SENT_BACK)).flushHeaders();
  await pipeline(inLargePieces(answer), call.meter("bytesIn"), response).catch(() => response.destroy());
}
