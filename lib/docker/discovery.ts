import { realpathSync } from "node:fs";
import { LimitproofError, messageOf, type EngineView } from "../contract";
import { parseAddress, withoutPassword } from "./address";
import { currentContextName, dockerConfigDir, readContexts, type Env, type Tls } from "./contexts";
import { standardSockets, type NamedUrl } from "./standard-sockets";

export interface Endpoint {
  name: string;
  url: string;
  origin: EngineView["origin"];
  isDefault: boolean;
  tls?: Tls;
  /** Why this endpoint cannot even be dialled, such as a malformed DOCKER_HOST. */
  problem?: string;
}

/** An engine that the operator named. The first one is the default. */
export interface ExplicitEngine extends NamedUrl {
  origin: "flag" | "config";
  /** The folder of ca.pem, cert.pem and key.pem. Giving it turns TLS on. */
  certPath?: string;
}

type Candidate = Omit<Endpoint, "isDefault">;

const CONTEXT_SCHEME = "context://";

export function parseEngineFlag(flag: string): ExplicitEngine {
  const [, name, url] = /^([^=]*)=(.*)$/s.exec(flag) ?? [];
  const problem =
    name === undefined || url === undefined
      ? `"${withoutPassword(flag)}" is not NAME=URL; try local=unix:///run/docker.sock`
      : engineProblem({ name, url });
  if (problem) throw new LimitproofError("invalid-request", `--engine: ${problem}`);
  return { name: name ?? "", url: url?.trim() ?? "", origin: "flag" };
}

/** What is wrong with an engine's name or URL, and how to write it, or null. */
export function engineProblem({ name, url }: NamedUrl): string | null {
  if (!/^[a-z0-9][\w.+-]{0,62}$/i.test(name)) {
    return `${JSON.stringify(withoutPassword(name))} is not a name; use up to 63 letters, digits, dots and dashes, such as "local"`;
  }
  if (url.trim() === "") return `${name} has no URL; try unix:///run/docker.sock`;
  return url.startsWith(CONTEXT_SCHEME) ? null : urlProblem(url);
}

/** The engines to watch, with exactly one default. It reads a few small files and opens no connection. */
export function discoverEndpoints(
  explicit: readonly ExplicitEngine[],
  env: Env = process.env,
  sockets: NamedUrl[] = standardSockets(env),
): Endpoint[] {
  if (explicit.length > 0) {
    const twice = explicit.find(({ name }, index) => explicit.findIndex((other) => other.name === name) < index);
    if (twice) throw new LimitproofError("invalid-request", `Two engines are named "${twice.name}"; rename one`);
    return explicit.map((engine, index) => ({ ...resolve(engine, env, sockets), isDefault: index === 0 }));
  }
  const url = env.DOCKER_HOST?.trim();
  if (url) return [{ ...resolve({ name: "default", url, origin: "DOCKER_HOST" }, env, sockets), isDefault: true }];
  return discoverLocal(env, sockets);
}

function discoverLocal(env: Env, sockets: NamedUrl[]): Endpoint[] {
  const current = currentContextName(env);
  // WSL shares its contexts with Windows, and cannot open a named pipe.
  const local = process.platform === "win32" ? /^(unix|npipe):/ : /^unix:/;
  const contexts = readContexts(env)
    .filter(({ name, url }) => name === current || local.test(url))
    .map((context) => checked({ ...context, origin: "context" }));
  if (current && !contexts.some(({ name }) => name === current)) contexts.push(noContext(current, current, "context"));
  const standard = sockets.map(({ name, url }): Candidate => {
    const taken = contexts.some((context) => context.name === name);
    return { name: taken ? `${name}-socket` : name, url, origin: "socket" };
  });

  // Contexts come first, in a fixed order, so an engine's name does not depend on which one is current.
  const all = [...contexts, ...standard].map((candidate) => ({ candidate, real: realSocket(candidate.url) }));
  const identity = (entry: (typeof all)[number]): string => entry.real ?? entry.candidate.url;
  const unique = all.filter((entry) => all.find((other) => identity(other) === identity(entry)) === entry);
  const choice = all.find(({ candidate }) => (current ? candidate.name === current : candidate === standard[0]));
  const chosen = unique.find((entry) => choice && identity(entry) === identity(choice));

  // A context that was chosen stays while its daemon is down: code must not move to another engine.
  const present = unique.filter((entry) => entry.real !== null || (current !== null && entry === chosen));
  const listed = present.length > 0 ? present : unique;
  const preferred = listed.find((entry) => entry === chosen) ?? listed[0];
  return listed.map((entry) => ({ ...entry.candidate, isDefault: entry === preferred }));
}

function resolve(engine: Candidate & { certPath?: string }, env: Env, sockets: NamedUrl[]): Candidate {
  const { name, url, origin, certPath } = engine;
  if (url.startsWith(CONTEXT_SCHEME)) {
    const wanted = url.slice(CONTEXT_SCHEME.length);
    const context = wanted === "default" ? sockets[0] : readContexts(env).find((each) => each.name === wanted);
    return context ? checked({ ...context, name, origin }) : noContext(name, wanted, origin);
  }
  const candidate = checked({ name, url, origin });
  const address = candidate.problem ? null : parseAddress(url);
  if (address?.kind !== "tcp") return candidate;
  const verify = Boolean(certPath || address.tls || env.DOCKER_TLS_VERIFY);
  if (!verify && !env.DOCKER_TLS) return candidate;
  return { ...candidate, tls: { certPath: certPath || env.DOCKER_CERT_PATH || dockerConfigDir(env), verify } };
}

function checked(candidate: Candidate): Candidate {
  const problem = urlProblem(candidate.url);
  return problem ? { ...candidate, url: withoutPassword(candidate.url), problem } : candidate;
}

function noContext(name: string, context: string, origin: Endpoint["origin"]): Candidate {
  return { name, url: CONTEXT_SCHEME + context, origin, problem: `there is no Docker context named "${context}"` };
}

function urlProblem(url: string): string | null {
  try {
    parseAddress(url);
    return null;
  } catch (error) {
    return messageOf(error);
  }
}

/** The socket behind any symlinks, or null when there is none. */
function realSocket(url: string): string | null {
  // Looking at a named pipe uses up one of its connections.
  if (url.startsWith("npipe://")) return url;
  try {
    return url.startsWith("unix://") ? realpathSync.native(url.slice("unix://".length)) : null;
  } catch {
    return null;
  }
}
