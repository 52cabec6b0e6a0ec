import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { formatDestination, hostsBeyond, hostsInput, isListed, parseDestination } from "./hosts";
import { limitsInputSchema } from "./limits";
import { parseInput } from "./parse";

const HOSTS = hostsInput.parse([
  "example.org",
  "*.example.com",
  "db.example.net:5432",
  "192.0.2.7:80",
  "[2001:db8::7]:443",
]);
const SEEDED = { seed: 1, numRuns: 2000 };

function allows(authority: string, hosts: string[] = HOSTS) {
  const destination = parseDestination(authority);
  return destination !== null && isListed(hosts, destination);
}

describe("a list", () => {
  const read = (...hosts: string[]) => parseInput(limitsInputSchema, { network: { mode: "allow", hosts } }).network;

  it("is kept in one spelling", () => {
    expect(read(" Example.ORG. ", "example.org", "*.Bücher.example:8443", "[2001:DB8:0::7]:443")).toEqual({
      mode: "allow",
      hosts: ["example.org", "*.xn--bcher-kva.example:8443", "[2001:db8::7]:443"],
    });
  });

  it("is never empty, which could be read as no limit", () => {
    expect(() => read()).toThrow('network.hosts: is empty; name a host, or use {"mode": "none"}');
    expect(() => parseInput(limitsInputSchema, { network: { mode: "allow" } })).toThrow("network.hosts: is required");
    expect(allows("example.org:443", [])).toBe(false);
  });

  it.each([
    ["*", "would allow every host"],
    ["*:443", "would allow every host"],
    ["*.com", "needs a domain"],
    ["*.192.0.2.7:80", "must be a host|needs a domain"],
    ["*example.com", "must be a host"],
    ["a.*.example.com", "must be a host"],
    [".example.com", "must be a host"],
    ["", "must be a host"],
    ["example.org, example.com", "must be a host"],
    ["example.org:0", "must be a host"],
    ["example.org:65536", "must be a host"],
    ["2001:db8::7", "must be a host"],
    ["https://example.org", "no scheme, path or range"],
    ["192.0.2.0/24", "no scheme, path or range"],
    ["192.0.2.7", "needs a port"],
    ["010.0.0.1:80", "four plain numbers"],
    ["127.1:80", "four plain numbers"],
  ])("refuses %j", (entry, problem) => {
    expect(() => read("example.org", entry)).toThrow(new RegExp(`^network.hosts.1: .*(${problem})`));
  });
});

describe("a destination", () => {
  it.each([
    "example.org:80",
    "example.org:443",
    "EXAMPLE.org.:443",
    "a.example.com:443",
    "a.b.example.com:80",
    "db.example.net:5432",
    "192.0.2.7:80",
    "0xc0000207:80",
    "[2001:DB8:0:0::7]:443",
  ])("%j is listed", (authority) => expect(allows(authority)).toBe(true));

  it.each([
    "example.org:22",
    "example.org",
    "www.example.org:443",
    "example.com:443",
    "notexample.com:443",
    "a.example.com.example.net:443",
    "db.example.net:443",
    "192.0.2.7:443",
    "[::ffff:192.0.2.7]:80",
    "127.1:80",
    "0x7f000001:80",
    "2130706433:80",
    "[example.org]:443",
    "[[2001:db8::7]]:443",
    "example.org..:443",
    ".example.com:443",
    "*.example.com:443",
    "example.net\0.example.com:443",
    "example.net%00.example.com:443",
    "[::1%.example.com]:443",
    "::1%.example.com:443",
    "example.net#.example.com:443",
    "example.net\\.example.com:443",
    "example.net\t.example.com:443",
    "example.org:443\n",
    "example.org@example.net:443",
    "example.net@example.org:443",
    "example。org:443",
    "example.org:65979",
    `${"a".repeat(64)}.example.com:443`,
  ])("%j is not", (authority) => expect(allows(authority)).toBe(false));

  const pieces = [
    ..."..::@#?/\\%[]*-_ \0\t\n。aK",
    "example",
    "example.com",
    ".example.com",
    "EXAMPLE.ORG",
    "net",
    "%2e",
    "1",
  ];
  const hostile = fc
    .tuple(fc.array(fc.constantFrom(...pieces), { maxLength: 5 }), fc.constantFrom(":443", ".example.com:443", ":22"))
    .map(([parts, end]) => parts.join("") + end);

  it("is allowed only if it is plainly a listed name, however it is written", () => {
    let allowed = 0;
    const property = fc.property(hostile, (authority) => {
      const plain = /^(example\.org|([a-z0-9_-]+\.)+example\.com)\.?:443$/i.test(authority);
      allowed += Number(plain);
      expect(allows(authority)).toBe(plain);
    });
    fc.assert(property, SEEDED);
    expect(allowed).toBeGreaterThan(20);
  });

  it("means the same when it is read again, as an upstream proxy will", () => {
    const property = fc.property(
      fc.oneof(
        hostile,
        fc.ipV4Extended().map((address) => `${address}:80`),
      ),
      (authority) => {
        const destination = parseDestination(authority);
        if (destination) expect(parseDestination(formatDestination(destination))).toEqual(destination);
      },
    );
    fc.assert(property, SEEDED);
  });
});

it("takes a list for a subset exactly when it allows nothing more", () => {
  const names = ["example.com", "a.example.com", "b.a.example.com", "aexample.com"];
  const entry = fc.tuple(
    fc.constantFrom("", "*."),
    fc.constantFrom(...names),
    fc.constantFrom("", ":80", ":443", ":22"),
  );
  const list = fc.array(
    entry.map((parts) => parts.join("")),
    { minLength: 1, maxLength: 4 },
  );
  const everywhere = names
    .flatMap((name) => [name, `z.${name}`])
    .flatMap((host) => [22, 80, 443].map((port) => ({ host, port })));
  const property = fc.property(list, list, (granted, asked) => {
    const gains = everywhere.some((destination) => isListed(asked, destination) && !isListed(granted, destination));
    expect(hostsBeyond(granted, asked).length > 0).toBe(gains);
  });
  fc.assert(property, SEEDED);
});
