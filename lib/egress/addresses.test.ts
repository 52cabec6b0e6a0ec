import { BlockList } from "node:net";
import fc from "fast-check";
import { expect, it } from "vitest";
import { decideAddresses } from "./addresses";

// Nothing here is dialled. The public addresses are those of no service in particular.
const [PUBLIC, PUBLIC_V6, OWN] = ["44.1.2.3", "2a00:1:2::3", "44.9.9.9"];
const decide = (addresses: string[], hosts: string[] = [], port = 443) =>
  decideAddresses(["example.org", ...hosts], { addresses, port }, { addresses: [OWN, "10.0.0.2"], ports: [7000] });

it.each([PUBLIC, PUBLIC_V6, `::ffff:${PUBLIC}`, "64:ff9b::2c01:203"])("passes %s", (address) => {
  expect(decide([address])).toEqual({ addresses: [address], inward: false });
});

it.each([
  ["loopback", "127.0.0.1", "127.9.9.9", "::1", "0.0.0.0", "0.1.2.3", "::"],
  ["private", "10.1.2.3", "172.16.0.1", "172.31.255.255", "192.168.1.1", "100.64.0.1", "fd12::1", "fec0::1"],
  ["link-local", "169.254.1.1", "fe80::1", "fe80::1%eth0"],
  ["metadata", "169.254.169.254", "169.254.170.2", "100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::254"],
  ["not for one host", "224.0.0.1", "255.255.255.255", "240.0.0.1", "ff02::1", "198.18.0.1"],
  ["mapped", "::ffff:127.0.0.1", "::ffff:a9fe:a9fe", "::7f00:1", "::ffff:0:a00:1"],
  ["NAT64, 6to4 or Teredo", "64:ff9b::a9fe:a9fe", "64:ff9b:1::a00:1", "2002:7f00:1::", "2001:0:1:2:3:4:80ff:fffe"],
  ["this host's own", OWN, `::ffff:${OWN}`],
])("refuses a name whose address is %s", (_kind, ...addresses) => {
  for (const address of addresses)
    expect([address, decide([address])]).toEqual([address, { refused: "private-address" }]);
});

it("drops the private ones of several addresses", () => {
  expect(decide(["10.1.2.3", PUBLIC, "::1"])).toEqual({ addresses: [PUBLIC], inward: false });
});

it("passes a private address that is listed itself, on that port alone", () => {
  expect(decide(["10.1.2.3", "10.1.2.4"], ["10.1.2.3:443"])).toEqual({ addresses: ["10.1.2.3"], inward: true });
  expect(decide(["fd12:0::1"], ["[fd12::1]:443"])).toEqual({ addresses: ["fd12:0::1"], inward: true });
  expect(decide(["10.1.2.3"], ["10.1.2.3:5432"])).toEqual({ refused: "private-address" });
});

it.each(["127.0.0.1", "127.0.0.2", "0.0.0.0", "::", "::1", "::ffff:7f00:1", "10.0.0.2", OWN])(
  "refuses limitproof's own port at %s, even when it is listed",
  (address) => {
    const entry = `${address.includes(":") ? `[${address}]` : address}:7000`;
    expect(decide([address], [entry], 7000)).toEqual({ refused: "own-port" });
  },
);

it("passes that port on another machine", () => {
  expect(decide(["10.0.0.3"], ["10.0.0.3:7000"], 7000)).toEqual({ addresses: ["10.0.0.3"], inward: true });
});

it("refuses every inward IPv4 address, in each form that IPv6 has for it", () => {
  const inward = new BlockList();
  const ranges = { "0.0": 8, "10.0": 8, "100.64": 10, "127.0": 8, "169.254": 16, "172.16": 12, "192.168": 16 };
  for (const [start, bits] of Object.entries(ranges)) inward.addSubnet(`${start}.0.0`, bits);
  const byte = fc.nat(255);
  const address = fc.tuple(
    fc.constantFrom(0, 10, 100, 127, 169, 172, 192),
    fc.oneof(byte, fc.constantFrom(254, 168, 31)),
    byte,
    byte,
  );
  const property = fc.property(address, (bytes) => {
    const [plain, hex] = [bytes.join("."), Buffer.from(bytes).toString("hex").replace(/^..../, "$&:")];
    fc.pre(inward.check(plain));
    const forms = [plain, `::ffff:${plain}`, `::${hex}`, `64:ff9b::${hex}`, `2002:${hex}::1`];
    expect(decide(forms)).toEqual({ refused: "private-address" });
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
