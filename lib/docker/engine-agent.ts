import { existsSync, readFileSync } from "node:fs";
import { Agent, type ClientRequest, type IncomingMessage } from "node:http";
import { connect, isIP } from "node:net";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { connect as connectTls, createSecureContext } from "node:tls";
import { inspect } from "node:util";
import { messageOf } from "../contract";
import type { Address } from "./address";
import type { Tls } from "./contexts";
import { SshSocket } from "./ssh-socket";

const TCP_KEEP_ALIVE_MS = 15_000;

/** An HTTP agent whose every connection goes to one engine, whatever a request or a reply names. */
export function engineAgent(address: Address, tls: Tls | undefined): Agent {
  // A local socket costs nothing to open. A handshake does, so those connections are used again.
  const agent = new Agent({ keepAlive: address.kind !== "socket", maxFreeSockets: 4 }) as Agent & {
    addRequest: (request: ClientRequest, options: object) => void;
  };
  agent.createConnection = dialer(address, tls);
  // docker-modem prints each request's options in full, debugging or not, which would walk every open socket.
  Object.assign(agent, { [inspect.custom]: () => "Agent" });

  // docker-modem follows a redirect outside the agent, to any host, and its failure there is uncaught.
  const addRequest = agent.addRequest.bind(agent);
  agent.addRequest = (request, options) => {
    request.prependListener("response", (response: IncomingMessage) => delete response.headers.location);
    addRequest(request, options);
  };
  return agent;
}

function dialer(address: Address, tls: Tls | undefined): () => Duplex {
  if (address.kind === "socket") return () => connect(address.path);
  if (address.kind === "ssh") return () => new SshSocket(address);
  const { host } = address;
  const target = { host, port: address.port ?? (tls ? 2376 : 2375) };
  const secure = tls && {
    secureContext: loadCertificates(tls.certPath),
    rejectUnauthorized: tls.verify,
    servername: isIP(host) ? undefined : host,
  };
  return () =>
    (secure ? connectTls({ ...target, ...secure }) : connect(target))
      .setNoDelay()
      .setKeepAlive(true, TCP_KEEP_ALIVE_MS);
}

function loadCertificates(certPath: string): ReturnType<typeof createSecureContext> {
  const [ca, cert, key] = ["ca", "cert", "key"].map((name) => join(certPath, `${name}.pem`));
  const read = (path = ""): Buffer | undefined => (existsSync(path) ? readFileSync(path) : undefined);
  try {
    return createSecureContext({ ca: read(ca), cert: read(cert), key: read(key) });
  } catch (error) {
    throw Object.assign(new Error(messageOf(error)), { code: "TLS_FILES" });
  }
}
