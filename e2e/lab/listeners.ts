import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer, request, type RequestListener } from "node:http";
import { connect, type AddressInfo, type Server, type Socket } from "node:net";

export interface Listener extends Disposable {
  port: number;
  /** Its entry in an allow-list. */
  address: string;
  connections: number;
}

/** Has a server listen on loopback, and counts who connects. */
export async function listen(server: Server): Promise<Listener> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const sockets = new Set<Socket>();
  const close = () => (server.close(), sockets.forEach((socket) => socket.destroy()));
  const listener = { port, address: `127.0.0.1:${port}`, connections: 0, [Symbol.dispose]: close };
  server.on("connection", (socket) => {
    listener.connections++;
    sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket)));
  });
  return listener;
}

export const listenHttp = (answer: RequestListener) => listen(createServer(answer));

/** A DNS server that gives 127.0.0.1 for each of `names`, knows no other, and keeps what it was asked. */
export async function listenDns(names: string[]) {
  const [socket, asked] = [createSocket("udp4"), [] as string[]];
  socket.on("message", (query, from) => {
    const labels = [];
    let at = 12;
    for (; query[at]; at += query[at]! + 1) labels.push(query.toString("latin1", at + 1, at + 1 + query[at]!));
    const name = labels.join(".").toLowerCase();
    asked.push(name);
    const answers = names.includes(name) && query.readUInt16BE(at + 1) === 1 ? 1 : 0;
    const header = Buffer.of(
      query[0]!,
      query[1]!,
      0x81,
      names.includes(name) ? 0x80 : 0x83,
      0,
      1,
      0,
      answers,
      0,
      0,
      0,
      0,
    );
    const answer = answers ? Buffer.of(0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, 127, 0, 0, 1) : Buffer.of();
    socket.send([header, query.subarray(12, at + 5), answer], from.port, from.address);
  });
  await once(socket.bind(0, "127.0.0.1"), "listening");
  return { address: `127.0.0.1:${socket.address().port}`, asked, [Symbol.dispose]: () => void socket.close() };
}

/** A company's proxy, which wants a login. It leads each "host:port" of `routes` to a port of loopback, and no other. */
export async function listenUpstream(routes: Record<string, number>) {
  const login = `Basic ${Buffer.from("ada:p@ss").toString("base64")}`;
  const asked: string[] = [];
  const server = createServer((incoming, response) => {
    const { url = "", method, headers } = incoming;
    asked.push(`${method} ${url}`);
    const { hostname, port, pathname: path } = new URL(url);
    const to = headers["proxy-authorization"] === login && routes[`${hostname}:${port || 80}`];
    if (!to) return void response.writeHead(403).end();
    const sent = request({ host: "127.0.0.1", port: to, method, path, headers: { host: headers.host } }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!)),
    );
    incoming.pipe(sent);
  });
  server.on("connect", ({ url = "", headers }, client) => {
    asked.push(`CONNECT ${url}`);
    const to = headers["proxy-authorization"] === login && routes[url];
    if (!to) return void client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    client.pipe(connect(to, "127.0.0.1").on("error", () => client.destroy())).pipe(client);
  });
  const listener = await listen(server);
  return Object.assign(listener, { asked, url: `http://ada:p%40ss@${listener.address}` });
}

/** For a server's `env`, so that no test's traffic goes to a proxy that this machine is set to use. */
export const NO_UPSTREAM = Object.fromEntries(
  ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"]
    .flatMap((name) => [name, name.toLowerCase()])
    .map((name) => [name, undefined]),
);
