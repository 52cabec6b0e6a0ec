import ipaddr from "ipaddr.js";
import { z } from "zod";
import type { Scope } from "../contract";
import type { TrustedProxy } from "../policy/trusted-proxy";
import { readSecret, secret, type SecretContext } from "./secret";
import { SettingError } from "./setting-error";

const SHORTEST_SECRET = 16;
const LOOPBACK = ["127.0.0.1", "::1"].map((address) => ipaddr.parse(address));

const header = z
  .string()
  .trim()
  .regex(/^[A-Za-z][\w-]*$/, "must be the name of a header; try Remote-User")
  .toLowerCase();
const scopes = z.record(z.string().trim().min(1), z.enum(["read", "run", "admin"]));

export const trustedProxySchema = z
  .strictObject({
    address: z
      .union([z.string(), z.array(z.string()).min(1, "is empty")], { error: "must be an address, or a list of them" })
      .describe("Where the proxy connects from: an IP address, or a range such as 172.18.0.0/24"),
    secret: secret.optional().describe("What the proxy sends as Limitproof-Proxy-Secret. Required on loopback."),
    userHeader: header.optional().describe("By default Remote-User"),
    groupsHeader: header.optional().describe("Holds the user's groups, with commas between them"),
    users: scopes.optional().describe('The scope of each user. "*" stands for every other.'),
    groups: scopes.optional().describe("The scope of each group. A user gets the widest of theirs."),
  })
  .describe("An authenticating proxy whose header says who a user is");

function rangeOf(written: string): string {
  const text = written.trim();
  const isFull = (address: string): boolean => ipaddr.IPv4.isValidFourPartDecimal(address) || address.includes(":");
  const range = text.includes("/") ? text : `${text}/${text.includes(":") ? 128 : 32}`;
  const at = ["trustedProxy", "address"];
  if (!ipaddr.isValidCIDR(range) || !isFull(range.replace(/\/.*/, ""))) {
    throw new SettingError(at, `${JSON.stringify(written)} is not an IP address or a range; try 172.18.0.2`);
  }
  if (ipaddr.parseCIDR(range)[1] === 0) {
    throw new SettingError(at, `${text} would let anyone name a user; give the proxy's own address`);
  }
  return range;
}

function hasLoopback(range: string): boolean {
  const [base, bits] = ipaddr.parseCIDR(range);
  return base.range() === "loopback" || LOOPBACK.some((own) => own.kind() === base.kind() && own.match(base, bits));
}

function byName(written: Record<string, Scope> = {}): Map<string, Scope> {
  return new Map(Object.entries(written).map(([name, scope]) => [name.toLowerCase(), scope]));
}

export function buildTrustedProxy(
  written: z.infer<typeof trustedProxySchema> | undefined,
  context: SecretContext,
): TrustedProxy | null {
  if (!written) return null;
  const at = (key: string): string[] => ["trustedProxy", key];
  const ranges = [written.address].flat().map(rangeOf);
  const shared = written.secret === undefined ? null : readSecret(written.secret, at("secret"), context);
  const [users, groups] = [byName(written.users), byName(written.groups)];
  if (shared === null && ranges.some(hasLoopback)) {
    const problem = "every program on this machine connects from loopback; add a secret for the proxy to send";
    throw new SettingError(at("address"), problem);
  }
  if (shared !== null && shared.length < SHORTEST_SECRET) {
    throw new SettingError(at("secret"), "is too short; try the output of: openssl rand -hex 24");
  }
  if (groups.size > 0 && !written.groupsHeader) {
    throw new SettingError(at("groups"), "needs groupsHeader, the header in which the proxy sends a user's groups");
  }
  if (users.size + groups.size === 0) {
    throw new SettingError(["trustedProxy"], "lets nobody in; add users or groups, such as users: {alice: admin}");
  }
  const { userHeader = "remote-user", groupsHeader = null } = written;
  return { ranges, secret: shared, userHeader, groupsHeader, users, groups };
}
