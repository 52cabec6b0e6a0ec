import ipaddr from "ipaddr.js";
import { PROXY_USER_PREFIX, scopeSchema, type Caller, type Scope } from "../contract";
import type { TrustedProxy } from "../policy/trusted-proxy";
import { sha256 } from "../util/sha256";

const SECRET_HEADER = "limitproof-proxy-secret";
/** Node joins a repeated header with commas, so a name that has one may be a client's word beside the proxy's. */
const USER_NAME = /^[^,\p{C}]{1,128}$/u;

export interface ProxiedRequest {
  /** Of the connection itself, and never of a forwarding header. */
  address: string | undefined;
  header: (name: string) => string | undefined;
}

/** Proxies send UTF-8, which Node reads as Latin-1. */
const textOf = (header = ""): string => Buffer.from(header, "latin1").toString().trim();

function isFromProxy({ ranges, secret }: TrustedProxy, { address, header }: ProxiedRequest): boolean {
  if (address === undefined || !ipaddr.isValid(address)) return false;
  const from = ipaddr.process(address);
  const inRange = ranges
    .map((range) => ipaddr.parseCIDR(range))
    .some(([base, bits]) => base.kind() === from.kind() && from.match(base, bits));
  return inRange && (secret === null || sha256(textOf(header(SECRET_HEADER))) === sha256(secret));
}

/** The user whom the trusted proxy names, with a null scope if the policy gives them none. Null for any other request. */
export function proxyUser(
  proxy: TrustedProxy | null,
  request: ProxiedRequest,
): (Omit<Caller, "scope"> & { scope: Scope | null }) | null {
  if (!proxy || !isFromProxy(proxy, request)) return null;
  const user = textOf(request.header(proxy.userHeader));
  if (!USER_NAME.test(user)) return null;
  const groups = proxy.groupsHeader === null ? [] : textOf(request.header(proxy.groupsHeader)).split(",");
  const given = [
    proxy.users.get(user.toLowerCase()) ?? proxy.users.get("*"),
    ...groups.map((group) => proxy.groups.get(group.trim().toLowerCase())),
  ];
  return {
    name: PROXY_USER_PREFIX + user,
    scope: scopeSchema.options.findLast((scope) => given.includes(scope)) ?? null,
  };
}
