import { describe, expect, it } from "vitest";
import { parseConfig } from "../config/load-config";
import { proxyUser } from "./proxy-users";

const policyOf = (settings: string) =>
  parseConfig(Buffer.from(`trustedProxy: {${settings}}`), "p.yaml", {}).policy.trustedProxy;
const SCOPES = "groupsHeader: Remote-Groups, users: {Alice: admin, zoë: run}, groups: {ops: admin, dev: run}";

describe("a request", () => {
  it.each<[string, string, Record<string, string>, string | undefined]>([
    ["from the proxy", "172.18.0.2", { "remote-user": "alice" }, "user:alice admin"],
    ["from it on a socket for both families", "::ffff:172.18.0.2", { "remote-user": "ALICE " }, "user:ALICE admin"],
    ["from its IPv6 range", "fd00::7", { "remote-user": "alice" }, "user:alice admin"],
    ["from its neighbour", "172.18.0.3", { "remote-user": "alice", "x-forwarded-for": "172.18.0.2" }, undefined],
    ["with no user", "172.18.0.2", { "remote-groups": "ops" }, undefined],
    ["with the header twice", "172.18.0.2", { "remote-user": "alice, bob" }, undefined],
    ["of a user in two groups", "172.18.0.2", { "remote-user": "bob", "remote-groups": "dev, Ops" }, "user:bob admin"],
    [
      "of a user with no scope",
      "172.18.0.2",
      { "remote-user": "constructor", "remote-groups": "sales" },
      "user:constructor null",
    ],
    [
      "of a user who is called admin",
      "172.18.0.2",
      { "remote-user": "admin", "remote-groups": "dev" },
      "user:admin run",
    ],
    ["of a name in UTF-8", "172.18.0.2", { "remote-user": Buffer.from("zoë").toString("latin1") }, "user:zoë run"],
  ])("%s", (_name, address, headers, wanted) => {
    const user = proxyUser(policyOf(`address: [172.18.0.2, "fd00::/64"], ${SCOPES}`), {
      address,
      header: (name) => headers[name],
    });
    expect(user ? `${user.name} ${user.scope}` : undefined).toBe(wanted);
  });

  it("names nobody by default", () => {
    const { trustedProxy } = parseConfig(Buffer.from(""), "p.yaml").policy;
    expect(proxyUser(trustedProxy, { address: "127.0.0.1", header: () => "alice" })).toBeNull();
  });
});

it.each([
  [`address: 127.0.0.1, ${SCOPES}`, "address: every program on this machine"],
  [`address: 64.0.0.0/2, ${SCOPES}`, "address: every program on this machine"],
  [`address: 0.0.0.0/0, ${SCOPES}`, "would let anyone name a user"],
  [`address: nginx, ${SCOPES}`, '"nginx" is not an IP address'],
  [`address: "10.1", ${SCOPES}`, '"10.1" is not an IP address'],
  [`address: "::1", secret: short, ${SCOPES}`, "secret: is too short"],
  [`address: 10.0.0.1, userHeader: "Remote-User:", ${SCOPES}`, "userHeader: must be the name of a header"],
  ["address: 10.0.0.1, groups: {ops: admin}", "groups: needs groupsHeader"],
  ["address: 10.0.0.1, users: {alice: root}", "must be one of: read, run, admin"],
  ["address: 10.0.0.1", "lets nobody in"],
])("refuses the settings %s", (settings, message) => {
  expect(() => policyOf(settings)).toThrow(message);
});
