import type { Agent } from "node:http";
import Docker from "dockerode";
import type { EngineFacts } from "../contract";
import { within } from "../util/timeout";
import { parseAddress, type Address } from "./address";
import type { Endpoint } from "./discovery";
import { DockerApi } from "./api";
import { engineAgent } from "./engine-agent";
import { EngineError } from "../engine/engine-error";
import { negotiateApi, parseDataRoot, parseFacts, parseVersion } from "./facts";

export { explainUnreachable } from "./explain-unreachable";

export interface Connection {
  api: DockerApi;
  facts: EngineFacts;
  /** The folder in which the daemon keeps its images and containers. */
  dataRoot: string;
}

/** Room for an ssh handshake, and for a daemon that its socket starts on demand. */
const CONNECT_TIMEOUT_MS = 20_000;
/** Podman asks the package manager about its own parts before it gives its version, which a busy host makes slow. */
const DESCRIBE_TIMEOUT_MS = 120_000;

class ConnectedApi extends DockerApi {
  constructor(
    docker: Docker,
    private readonly agent: Agent,
  ) {
    super(docker);
  }

  override close(): void {
    super.close();
    this.agent.destroy();
  }
}

/** Agrees on an API version and reads the engine's facts. Give a failure to `explainUnreachable`. */
export async function connect(endpoint: Endpoint, timeoutMs = CONNECT_TIMEOUT_MS): Promise<Connection> {
  let agent: Agent | undefined;
  try {
    if (endpoint.problem) throw new Error(endpoint.problem);
    const address = parseAddress(endpoint.url);
    agent = engineAgent(address, endpoint.tls);
    await inTime(timeoutMs, client(address, agent).ping().then(Boolean));
    return await inTime(DESCRIBE_TIMEOUT_MS, handshake(address, agent));
  } catch (error) {
    agent?.destroy();
    throw error instanceof EngineError ? error : new EngineError(error);
  }
}

async function inTime<T>(timeoutMs: number, answer: Promise<T>): Promise<T> {
  const result = await within(timeoutMs, answer);
  if (result !== undefined) return result;
  throw Object.assign(new Error(`the engine did not answer within ${timeoutMs / 1000} s`), { code: "HUNG" });
}

async function handshake(address: Address, agent: Agent): Promise<Connection> {
  const version = parseVersion(await client(address, agent).version());
  const api = new ConnectedApi(client(address, agent, `v${negotiateApi(version)}`), agent);
  const info = await api.info();
  return { api, facts: parseFacts(version, info), dataRoot: parseDataRoot(info) };
}

function client(address: Address, agent: Agent, version?: string): Docker {
  // A proxy in front of an engine routes by this header.
  const headers: Record<string, string> = {};
  if (address.kind === "tcp") headers.Host = address.host.includes(":") ? `[${address.host}]` : address.host;

  // docker-modem reads DOCKER_HOST as it is built: that beats its own options, and throws when malformed.
  const { DOCKER_HOST } = process.env;
  delete process.env.DOCKER_HOST;
  try {
    // The agent does the dialling. Any socket path keeps docker-modem from rewriting request paths as URLs.
    return new Docker({ socketPath: "engine", agent, headers, version } as Docker.DockerOptions);
  } finally {
    if (DOCKER_HOST !== undefined) process.env.DOCKER_HOST = DOCKER_HOST;
  }
}
