export type Address =
  | { kind: "socket"; path: string }
  | { kind: "tcp"; host: string; port: number | null; tls: boolean }
  | { kind: "ssh"; host: string; port: number | null; user: string | null; socketPath: string | null };

const EXAMPLES = "unix:///run/docker.sock, tcp://host:2376 or ssh://user@host";

/** An engine's URL in any form that DOCKER_HOST takes. Throws a sentence that says how to write it. */
export function parseAddress(text: string): Address {
  const [, scheme = "tcp", rest = ""] = /^(?:([a-z][a-z0-9+]*):\/\/)?(.*)$/is.exec(text.trim()) ?? [];
  const protocol = scheme.toLowerCase();
  if (/\p{Cc}/u.test(rest)) throw new Error(`the URL has a control character; try ${EXAMPLES}`);
  if (protocol === "unix" || protocol === "npipe") {
    if (!rest) throw new Error(`${protocol}:// needs the socket's path; try unix:///run/docker.sock`);
    return { kind: "socket", path: rest };
  }
  if (!["tcp", "http", "https", "ssh"].includes(protocol)) {
    throw new Error(`${protocol}:// is not a way to reach an engine; try ${EXAMPLES}`);
  }
  if (rest.startsWith("/")) throw new Error(`a socket's path needs its scheme; try unix://${rest}`);

  // Under a scheme that has no default port, URL keeps ":80" and ":443" as written.
  const url = URL.parse(`engine://${rest}`);
  const host = url?.hostname.replace(/^\[|\]$/g, "") ?? "";
  if (!url || !/^[\w:][\w.:-]*$/.test(host) || url.port === "0" || url.search || url.hash) {
    throw new Error(`"${withoutPassword(text)}" is not an engine's URL; try ${EXAMPLES}`);
  }
  if (url.password) throw new Error("a password cannot be part of the URL; use an ssh key or a client certificate");
  const port = url.port ? Number(url.port) : null;
  const path = url.pathname.length > 1 ? decode(url.pathname) : null;
  if (protocol === "ssh") return { kind: "ssh", host, port, user: decode(url.username) || null, socketPath: path };
  if (path || url.username) throw new Error(`${protocol}:// takes only a host and a port; try tcp://${url.host}`);
  return { kind: "tcp", host, port, tls: protocol === "https" };
}

export function withoutPassword(url: string): string {
  return url.replace(/^((?:\w+:\/\/)?[^:/@]*):(?!\/\/).*@/s, "$1@");
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}
