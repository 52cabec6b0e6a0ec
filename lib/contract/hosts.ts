import { z } from "zod";

/** A host and port in their one spelling: lower case, no final dot, and an IPv6 address in brackets. */
export interface Destination {
  host: string;
  port: number;
}

/** An entry of an allow-list. The host of a wildcard starts with "*.". */
interface Rule {
  host: string;
  ports: number[];
}

const WEB_PORTS = [80, 443];
const MAX_HOSTS = 200;
const MAX_NAME_CHARS = 253;
const AUTHORITY = /^(\[[\da-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?$/i;
const LABEL = /^[\w-]{1,63}$/;

export const isAddress = (host: string): boolean => /^(\[.*\]|[\d.]+)$/.test(host);
export const formatDestination = ({ host, port }: Destination): string => `${host}:${port}`;

/** URL knows every spelling of an address, such as 127.1 and 0x7f000001, and the ASCII form of any name. */
function hostnameOf(text: string): string | null {
  try {
    return new URL(`http://${text}`).hostname.replace(/\.$/, "");
  } catch {
    return null;
  }
}

/** The characters are checked first, so that no NUL, zone, escape or user name can make two readers disagree. */
function parseAuthority(text: string): { host: string; port: number | undefined } | null {
  const [, written, digits] = AUTHORITY.exec(text) ?? [];
  const host = written === undefined ? null : hostnameOf(written);
  const port = digits === undefined ? undefined : Number(digits);
  if (host === null || port === 0 || (port ?? 0) > 65_535) return null;
  const isName = host.length <= MAX_NAME_CHARS && host.split(".").every((label) => LABEL.test(label));
  return isName || host.startsWith("[") ? { host, port } : null;
}

/** Reads "host:port" as a program sent it. Null if it is anything else. */
export function parseDestination(authority: string, defaultPort?: number): Destination | null {
  const { host, port = defaultPort } = parseAuthority(authority) ?? {};
  return host === undefined || port === undefined ? null : { host, port };
}

/** An entry in its one spelling, or what is wrong with it. */
function readEntry(written: string): { entry: string } | { problem: string } {
  const text = written.trim();
  const wildcard = text.startsWith("*.") ? "*." : "";
  const rest = text.slice(wildcard.length).replace(/^[\p{L}\p{M}\p{N}._-]+/u, (name) => {
    return /^[ -~]*$/.test(name) ? name : (hostnameOf(name) ?? name);
  });
  if (/^\*(:\d+)?$/.test(text)) return { problem: "would allow every host; name each, or lift the limit with null" };
  if (text.includes("/")) return { problem: 'must be a host alone, with no scheme, path or range; try "example.org"' };
  const parsed = parseAuthority(rest);
  if (!parsed) return { problem: 'must be a host; try "example.org", "*.example.com:8443" or "[2001:db8::7]:5432"' };

  const { host, port } = parsed;
  if (wildcard && (isAddress(host) || !host.includes("."))) {
    return { problem: 'needs a domain after "*."; try "*.example.com"' };
  }
  if (isAddress(host) && port === undefined) return { problem: `is an address, so it needs a port; try "${host}:443"` };
  // 010.0.0.1 is 8.0.0.1 to some readers and 10.0.0.1 to others.
  if (/^[\d.]+$/.test(host) && !rest.startsWith(`${host}:`)) {
    return { problem: "must write its address as four plain numbers, with no leading zero" };
  }
  return { entry: `${wildcard}${host}${port === undefined ? "" : `:${port}`}` };
}

const entryInput = z
  .string()
  .max(2 * MAX_NAME_CHARS, "is too long for a host")
  .transform((written, context) => {
    const read = readEntry(written);
    if ("entry" in read) return read.entry;
    context.addIssue({ code: "custom", message: read.problem });
    return z.NEVER;
  });

export const hostsInput = z
  .array(entryInput)
  .min(1, 'is empty; name a host, or use {"mode": "none"}')
  .max(MAX_HOSTS, `may have at most ${MAX_HOSTS} entries; "*.example.com" stands for many`)
  .transform((entries) => [...new Set(entries)])
  .describe("Names, `*.` wildcards and addresses, each with a port. A name with no port means 80 and 443.");

function ruleOf(entry: string): Rule {
  const [, host = entry, port] = /^(.*):(\d+)$/.exec(entry) ?? [];
  return { host, ports: port === undefined ? WEB_PORTS : [Number(port)] };
}

/** Whether a list that has passed `hostsInput` names a destination. "*.example.com" does not name example.com. */
export function isListed(hosts: readonly string[], { host, port }: Destination): boolean {
  return hosts.map(ruleOf).some((rule) => {
    const below = rule.host.startsWith("*.") && !isAddress(host) && host.endsWith(rule.host.slice(1));
    return (below || rule.host === host) && rule.ports.includes(port);
  });
}

/** The entries of `asked` that allow something which `granted` does not. */
export function hostsBeyond(granted: readonly string[], asked: readonly string[]): string[] {
  return asked.filter((entry) => {
    // A wildcard is matched as if "*" were a label, which only the same wildcard or a wider one names.
    const { host, ports } = ruleOf(entry);
    return !ports.every((port) => isListed(granted, { host, port }));
  });
}
