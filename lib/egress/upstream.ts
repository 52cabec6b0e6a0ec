import { once } from "node:events";
import { request, type IncomingMessage } from "node:http";
import { connect, isIP, type Socket } from "node:net";
import { unescape } from "node:querystring";
import { connect as connectTls } from "node:tls";
import { fix, formatDestination, type Destination } from "../contract";
import { RunFailure } from "../engine/run-failure";

export const withoutBrackets = (host: string): string => host.replace(/^\[|\]$/g, "");

/** The operator's own proxy. */
export class UpstreamProxy {
  /** As a flat list of names and values. */
  readonly headers: string[];

  constructor(private readonly url: URL) {
    const login = (url.username || url.password) && unescape(`${url.username}:${url.password}`);
    this.headers = login ? ["Proxy-Authorization", `Basic ${Buffer.from(login).toString("base64")}`] : [];
  }

  async connect(signal: AbortSignal): Promise<Socket> {
    const { protocol, hostname, port } = this.url;
    const [host, secure] = [withoutBrackets(hostname), protocol === "https:"];
    const options = { host, port: Number(port) || (secure ? 443 : 80), allowHalfOpen: true, noDelay: true, signal };
    const socket = secure ? connectTls({ ...options, servername: isIP(host) ? "" : host }) : connect(options);
    socket.on("error", () => {});
    await once(socket, secure ? "secureConnect" : "connect");
    return socket;
  }

  async tunnel(destination: Destination, signal: AbortSignal): Promise<Socket> {
    const [socket, path] = [await this.connect(signal), formatDestination(destination)];
    const headers = ["Host", path, ...this.headers] as unknown as Record<string, string>;
    const asked = request({ method: "CONNECT", path, headers, createConnection: () => socket }).end();
    const [{ statusCode = 0 }, , head] = (await once(asked, "connect")) as [IncomingMessage, Socket, Buffer];
    if (statusCode < 200 || statusCode > 299) {
      socket.destroy();
      throw Object.assign(new Error("The upstream proxy refused."), { code: `UPSTREAM_PROXY_${statusCode}` });
    }
    if (head.length > 0) socket.unshift(head);
    return socket;
  }
}

type Variables = Record<string, string | undefined>;

const variable = (env: Variables, name: string): string => (env[name.toLowerCase()] || env[name] || "").trim();

/** As curl reads it, a proxy with no scheme is plain HTTP. The value may hold a password, so no message repeats it. */
function proxyIn(env: Variables, name: string): UpstreamProxy | null {
  const written = variable(env, name);
  if (written === "") return null;
  const text = written.includes("://") ? written : `http://${written}`;
  if (/^https?:/i.test(text) && URL.canParse(text)) return new UpstreamProxy(new URL(text));
  throw new RunFailure(
    "upstream-proxy",
    `The server's ${name} is not the URL of an HTTP proxy, so no allowed host can be reached.`,
    fix(`Start limitproof with ${name} set to a URL such as http://proxy.example.com:3128, or unset.`),
  );
}

/** Reads the usual variables, and gives the proxy for a destination, or null to dial it directly. */
export function upstreamFrom(env: Variables): (destination: Destination) => UpstreamProxy | null {
  const [forHttp, forOthers] = [proxyIn(env, "HTTP_PROXY"), proxyIn(env, "HTTPS_PROXY")];
  const exempt = variable(env, "NO_PROXY")
    .toLowerCase()
    .split(/[\s,]+/)
    .map((entry) => entry.replace(/^\*?\./, ""));
  return (destination) => {
    const names = [withoutBrackets(destination.host), formatDestination(destination)];
    const isExempt = (entry: string): boolean =>
      entry === "*" || names.some((name) => `.${name}`.endsWith(`.${entry}`));
    if (exempt.some(isExempt)) return null;
    return destination.port === 80 ? (forHttp ?? forOthers) : (forOthers ?? forHttp);
  };
}
