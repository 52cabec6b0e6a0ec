import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { GIB, KIB, LimitproofError, MIB, NO_LIMITS } from "../contract";
import { DEFAULT_POLICY, type ContainerIdentity } from "../policy/policy";
import { STRICT } from "../policy/strict";
import { packagePath } from "../util/package-path";
import { parseDuration } from "./duration";
import { loadConfig, parseConfig } from "./load-config";

const ENV = { SLACK_WEBHOOK_URL: "https://hooks.example.com/services/T0/B0/hidden" };
const EXAMPLE = readFileSync(packagePath("deploy", "limitproof.example.yaml"), "utf8");

const read = (text: string | Buffer) => parseConfig(Buffer.from(text), "policy.yaml", ENV);
const profile = (text: string, name: string) => read(text).policy.profiles.find((each) => each.name === name);
const data = (text: string | Buffer) => JSON.parse(JSON.stringify(read(text)));
const container = (fields: Partial<ContainerIdentity>) => ({
  engine: "system",
  name: "db",
  image: "postgres:16",
  labels: {},
  ...fields,
});

describe("a file", () => {
  it.each(["", "# nothing yet\n", "---\n", "webhooks:\n#  - name: slack\npool:\n"])("%j gives the defaults", (text) => {
    expect(data(text)).toEqual(JSON.parse(JSON.stringify({ engines: [], policy: DEFAULT_POLICY })));
  });

  it("gives what the example says", () => {
    const { engines, policy } = read(EXAMPLE);
    expect(engines.map(({ name, origin }) => [name, origin])).toEqual([
      ["sandboxes", "config"],
      ["system", "config"],
    ]);
    expect(policy.profiles.at(-1)).toMatchObject({
      name: "large",
      limits: { ...STRICT.limits, cpu: 2, memory: GIB, tmpfs: 256 * MIB },
      timeoutMs: 300_000,
    });
    expect(policy.ceilings).toEqual({ cpu: 2, memory: 2 * GIB, timeoutMs: 600_000 });
    expect(policy.webhooks).toEqual([{ name: "slack", url: ENV.SLACK_WEBHOOK_URL, secret: null }]);
    expect(policy.observedOutputBytes(container({ engine: "sandboxes" }))).toBe(256 * KIB);
    expect(policy.observedOutputBytes(container({}))).toBe(0);
  });

  it.each<[string, string | Buffer]>([
    ["a byte order mark", `\ufeff${EXAMPLE}`],
    ["CRLF", EXAMPLE.replaceAll("\n", "\r\n")],
    ["CR", EXAMPLE.replaceAll("\n", "\r")],
    ["UTF-16, as PowerShell writes", Buffer.from(`\ufeff${EXAMPLE}`, "utf16le")],
    ["big-endian UTF-16", Buffer.from(`\ufeff${EXAMPLE}`, "utf16le").swap16()],
    ["numbers in quotes", EXAMPLE.replace(/: (\d+)(?=\n| \})/g, ': "$1"')],
    ["spaces around a label's =", EXAMPLE.replace("service=worker", "service = worker")],
    ["no-break spaces", EXAMPLE.replaceAll("  ", "\u00a0\u00a0")],
    ...["256M", "256MiB", "256 mb", "0.25G", "268435456"].map((size): [string, string] => [
      `a size of ${size}`,
      EXAMPLE.replace("256m", size),
    ]),
    ["durations in words", EXAMPLE.replace("30d", "30 days").replace("5min", "300 Seconds")],
  ])("reads the same with %s", (_, variant) => {
    expect(data(variant)).toEqual(data(EXAMPLE));
  });

  it("finds secrets and certificates beside itself", () => {
    const folder = mkdtempSync(join(tmpdir(), "config-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    writeFileSync(join(folder, "key"), "whsec_czNjcmV0\r\n");
    writeFileSync(
      join(folder, "policy.yaml"),
      `engines: [{name: far, url: "tcp://far:2376", certPath: certs}]
webhooks: [{name: a, url: "https://example.com/", secret: {file: key}}]`,
    );
    const { engines, policy } = loadConfig(join(folder, "policy.yaml"));
    expect(engines[0]?.certPath).toBe(resolve(folder, "certs"));
    expect(policy.webhooks[0]?.secret).toBe("whsec_czNjcmV0");
    expect(() => loadConfig(join(folder, "absent.yaml"))).toThrow(/--config: cannot read .*absent\.yaml/);
  });
});

describe("profiles", () => {
  it("extend one another in any order, and take up changes to strict", () => {
    const text = `profiles:
  child: {extends: parent, limits: {pids: 8}, images: {node: "node:20"}}
  parent: {runtime: runsc, image: mine, required: [memory], tokens: [ci]}
  strict: {limits: {memory: 128m}}`;
    expect(profile(text, "child")).toMatchObject({
      runtime: "runsc",
      images: { python: "mine", shell: "mine", node: "node:20" },
      limits: { ...STRICT.limits, pids: 8, memory: 128 * MIB },
      required: ["memory"],
    });
    expect(read(text).policy.profileTokens.get("child")).toEqual(["ci"]);
  });

  it("are lowered to the ceilings when built in", () => {
    const strict = profile("ceilings: {memory: 64m, timeout: 5s}", "strict");
    expect(strict).toMatchObject({ limits: { memory: 64 * MIB, cpu: 0.5 }, timeoutMs: 5000 });
    expect(strict?.description).not.toContain("256");
  });

  it("takes a profile's cap on output, and hands it to one that extends it", () => {
    expect(profile("profiles: {a: {maxOutput: 4m}, b: {extends: a}}", "b")).toMatchObject({ maxOutputBytes: 4 * MIB });
  });
});

describe("expectations", () => {
  const { expectedLimits } = read(`expectations:
  - {match: {name: buildkit*}, limits: {}}
  - {match: {engine: sandboxes}, profile: strict, limits: {logs: null}}
  - {match: {label: [tier=untrusted, "agent.*"]}, limits: {memory: 1g}}
  - {match: {engine: system, image: redis}, limits: {pids: 100}}`).policy;

  it.each([
    [{ engine: "sandboxes" }, { ...STRICT.limits, logs: null }],
    [{ engine: "sandboxes", name: "buildkitd" }, null],
    [{ labels: { tier: "untrusted" } }, { ...NO_LIMITS, memory: GIB }],
    [{ labels: { "agent.id": "" } }, { ...NO_LIMITS, memory: GIB }],
    [{ labels: { tier: "trusted", agentXid: "1" } }, null],
    [{ image: "docker.io/library/redis:7" }, { ...NO_LIMITS, pids: 100 }],
    [{ image: "redis:7", engine: "other" }, null],
    [{}, null],
  ])("of %j", (fields, expected) => {
    expect(expectedLimits(container(fields))).toEqual(expected);
  });
});

describe("a mistake names its line and key", () => {
  it.each([
    ["\nconcurency: 4", "2: concurency: is not a known field; use engines,"],
    ["profiles:\n  a:\n    limits:\n      memory: 256x", '4: profiles.a.limits.memory: "256x" is not a size; try 256m'],
    ["profiles:\r\n  a:\r\n    limits:\r\n      memry: 1g", "4: profiles.a.limits.memry: is not a known field"],
    ["profiles:\n  a:\n    limits:\n      memory:\n", "4: profiles.a.limits.memory: has no value"],
    ["profiles:\n  a:\n    extends: b", '3: profiles.a.extends: there is no profile "b"'],
    ["profiles:\n  a: {extends: b}\n  b: {extends: a}", "3: profiles.b.extends: goes round in a circle"],
    ["profiles:\n  a:\n    timeout: 30", "3: profiles.a.timeout: must be a duration with its unit"],
    ["profiles:\n  a:\n    required: [ram]", '3: profiles.a.required: must be "all", or a list of: cpu'],
    ["ceilings: {cpu: 1}\nprofiles:\n  a:\n    limits: {cpu: null}", "4: profiles.a.limits.cpu: is over ceilings.cpu"],
    ["permissions:\n  run:\n    loosen: [network]", "3: permissions.run.loosen: must be"],
    ["allowedImages:\n#  - python", "1: allowedImages: has no value"],
    ["allowedImages:\n  - *-alpine", "2: a value that starts with * needs quotes"],
    ["allowedImages:\n  - \u201cpython\u201d", "2: has curly quotes"],
    ["engines:\n  - name: a\n    url: /run/docker.sock", "3: engines.0.url: a socket's path needs its scheme"],
    ["engines:\n  - {name: a, url: unix:///a}\n  - {name: a, url: unix:///b}", '3: engines.1.name: "a" is used twice'],
    ["engines:\n  - url: unix:///a", "2: engines.0.name: is required"],
    ["expectations:\n  - match: {}\n    profile: lax", '3: expectations.0.profile: there is no "lax"'],
    ["expectations:\n  - match: {}", "2: expectations.0: needs a profile or limits"],
    ["retention:\n  maxAge: 6m", '2: retention.maxAge: "6m" could be minutes or months'],
    ["retention:\n  flaggedMaxAge: 1d", "2: retention.flaggedMaxAge: is shorter than retention.maxAge"],
    ["webhooks:\n  - name: a\n    url: {env: UNSET}", "3: webhooks.0.url: the variable UNSET is not set"],
    ["pool:\n\tsize: 1", "2: size: is indented with a tab"],
    ["concurrency: 1\nconcurrency: 2", "2: concurrency: is given twice"],
    ["just words", "1: must hold settings"],
  ])("%j", (text, message) => {
    expect(() => read(text)).toThrow(`policy.yaml:${message}`);
  });

  it("and lists them all, in order", () => {
    expect(() => read("queueLength: -1\nconcurrency: 0")).toThrow(/:1: queueLength.*\n.*:2: concurrency/);
  });

  it.each(["hooks.example.com/hidden", '"https://example.com/hidden', "!hidden x", "*hidden", "|hidden", "[hidden]"])(
    "and does not repeat the secret %s",
    (url) => {
      expect(() => read(`webhooks:\n  - name: a\n    url: ${url}`)).toThrow(/^policy\.yaml:3: (?!.*hidden)/s);
    },
  );

  it("whatever is done to the example", () => {
    const scrap = fc.oneof(
      fc.string({ maxLength: 3 }),
      fc.constantFrom("\n", "\t", ": ", "- ", "&a ", "*a", "<<: ", "~"),
    );
    fc.assert(
      fc.property(fc.nat(EXAMPLE.length), fc.nat(12), scrap, (at, cut, text) => {
        try {
          read(EXAMPLE.slice(0, at) + text + EXAMPLE.slice(at + cut));
        } catch (error) {
          expect(error).toBeInstanceOf(LimitproofError);
          expect((error as Error).message).toMatch(/^policy\.yaml:[1-9]\d*: /);
        }
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

it.each([
  ["500ms", 500],
  ["1.5h", 5_400_000],
  ["2 Weeks", 14 * 86_400_000],
  ["30", null],
  ["-1s", null],
  ["1 month", null],
])("reads the duration %s", (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

describe("a setting that could be lost in silence", () => {
  const rule = (match: string) => `expectations:\n  - match: { ${match} }\n    limits: { pids: 8 }`;

  it.each(['label: "role = worker"', 'label: " role=worker "', 'name: ["db "]', 'image: " postgres"'])(
    "%s matches",
    (match) => {
      const expected = read(rule(match)).policy.expectedLimits(container({ labels: { role: "worker" } }));
      expect(expected).toMatchObject({ pids: 8 });
    },
  );

  it.each<[string | Buffer, string]>([
    [rule('label: "role: worker"'), ':2: expectations.0.match.label.0: "role: worker" can match nothing'],
    [rule('name: "web, db"'), '"web, db" can match nothing'],
    [rule('name: "/db"'), '"/db" can match nothing'],
    ['allowedImages: ["python node"]', '"python node" can match nothing'],
    ["profiles:\n  __proto__: { timeout: 1s }", "__proto__ is a reserved name"],
    ['queueLength: "many"', "queueLength: must be"],
    [
      'webhooks: [{ name: a, url: "https://example.com", secret: abcd1234 }]',
      "must be whsec_ and then the key in base64",
    ],
    [Buffer.from("# caf\xe9\n", "latin1"), "policy.yaml: is not UTF-8 text; save it as UTF-8"],
    [Buffer.from("concurrency: 1", "utf16le"), "policy.yaml: is not UTF-8 text; save it as UTF-8"],
  ])("%s is refused by name", (text, message) => expect(() => read(text)).toThrow(message));

  it("keeps a no-break space inside a value, and digits that are meant as text", () => {
    expect(profile('profiles:\n  a:\n    description: "1\u00a0GiB"', "a")?.description).toBe("1\u00a0GiB");
    expect(profile('profiles:\n  a: { description: "8", limits: { pids: "8" } }', "a")).toMatchObject({
      description: "8",
      limits: { pids: 8 },
    });
  });
});
