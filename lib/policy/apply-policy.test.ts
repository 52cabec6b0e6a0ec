import { describe, expect, it } from "vitest";
import { parseConfig } from "../config/load-config";
import { executionRequestSchema, MIB, type Caller, type ExecutionRequest } from "../contract";
import { imageMatches } from "./patterns";
import { applyPolicy } from "./apply-policy";
import { STRICT } from "./strict";

const ADMIN: Caller = { name: "admin", scope: "admin" };
const AGENT: Caller = { name: "agent", scope: "run" };
const CI: Caller = { name: "ci", scope: "run" };

function under(text: string) {
  const { policy } = parseConfig(Buffer.from(text), "policy.yaml");
  return (caller: Caller | null, request: ExecutionRequest) =>
    applyPolicy(policy, executionRequestSchema.parse({ code: "", ...request }), caller);
}

describe("by default", () => {
  const resolve = under("");

  it("a run token may tighten", () => {
    expect(resolve(AGENT, { limits: { memory: "64m" }, timeoutMs: 5 })).toMatchObject({
      limits: { memory: 64 * MIB },
      timeoutMs: 5,
    });
  });

  it.each<[ExecutionRequest, string]>([
    [{ limits: { memory: "1g" } }, "limits.memory"],
    [{ limits: { pids: null } }, "limits.pids"],
    [{ timeoutMs: 30_001 }, "timeoutMs"],
    [{ allowUnenforced: ["cpu"] }, "allowUnenforced"],
  ])("only an admin may send %j", (request, field) => {
    expect(() => resolve(AGENT, request)).toThrow(new RegExp(`^${field}: `));
    expect(() => resolve(ADMIN, request)).not.toThrow();
  });

  it("no request loosens isolation", () => {
    expect(() => resolve(ADMIN, { limits: { network: null } })).toThrow("no request may loosen it");
    expect(() => resolve(ADMIN, { limits: { capabilities: ["CHOWN"] } })).toThrow("no request may loosen it");
  });

  it("a lifted limit is no longer required, and swap goes with memory", () => {
    const { limits, required } = resolve(ADMIN, { limits: { memory: null } });
    expect(limits).toMatchObject({ memory: null, swap: null });
    expect(required).not.toContain("memory");
  });
});

describe("with a policy", () => {
  const resolve = under(`
profiles: {online: {limits: {network: null}, tokens: [ci]}}
ceilings: {memory: 1g, timeout: 1m}
allowedImages: ["python:3.*"]
permissions:
  admin: {waive: [swap]}
  run: {loosen: [timeout]}
  tokens: {ci: {waive: [cpu]}}`);

  it.each<[Caller, ExecutionRequest, string | null]>([
    [ADMIN, { limits: { memory: "1g" } }, null],
    [ADMIN, { limits: { memory: "1025m" } }, "limits.memory: this server's ceiling is 1 GiB"],
    [ADMIN, { limits: { memory: null } }, "limits.memory: this server's ceiling"],
    [AGENT, { timeoutMs: 60_000 }, null],
    [CI, { timeoutMs: 60_001 }, "timeoutMs: this server's ceiling is 60000"],
    [CI, { allowUnenforced: ["cpu"] }, null],
    [CI, { allowUnenforced: ["cpu", "pids"] }, "may not waive pids"],
    [AGENT, { allowUnenforced: ["cpu"] }, "may not waive cpu"],
    [ADMIN, { allowUnenforced: ["cpu"] }, "may not waive cpu"],
    [CI, { profile: "online" }, null],
    [ADMIN, { profile: "online" }, null],
    [AGENT, { profile: "online" }, "may not use online"],
    [AGENT, { image: "python:3.13" }, null],
    [AGENT, { image: STRICT.images.node }, null],
    [ADMIN, { image: "ubuntu" }, "image: ubuntu is not allowed here; use one of: python:3.*"],
  ])("%j sending %j", (caller, request, refusal) => {
    if (refusal) expect(() => resolve(caller, request)).toThrow(refusal);
    else expect(() => resolve(caller, request)).not.toThrow();
  });

  it("limitproof's own loads may lift any limit", () => {
    expect(resolve(null, { limits: { memory: null } }).limits.memory).toBeNull();
  });
});

it.each([
  ["python", "python:3.12", true],
  ["python", "docker.io/library/python@sha256:ab", true],
  ["docker.io/library/python:latest", "python", true],
  ["python", "someone/python", false],
  ["python:*", "python:5000/other", false],
  ["python*", "python.example.com/other", false],
  ["python:3.12", "python:3.12@sha256:ab", false],
  ["python:3.12", "python:3x12", false],
  ["python@sha256:ab", "python:3@sha256:ab", true],
  ["host:5000/team/*", "host:5000/team/app:1", true],
  ["host:5000/team/*", "host:5000/team/app/deep", false],
  ["host:5000/team/**", "host:5000/team/app/deep", true],
  ["*", "host:5000/any/thing:1", true],
])("the pattern %s against %s", (pattern, image, matches) => {
  expect(imageMatches(pattern, image)).toBe(matches);
});

describe("an allow-list", () => {
  const resolve = under(`
permissions: { run: { loosen: all } }
profiles:
  listed: { limits: { network: { mode: allow, hosts: [example.org, "*.example.com", "192.0.2.7:5432"] } } }
  connected: { limits: { network: null } }`);
  const ask = (caller: Caller, profile: string, ...hosts: string[]) =>
    resolve(caller, { profile, limits: { network: { mode: "allow", hosts } } }).limits.network;

  it.each(["strict", "connected"])("is not for a request to add to %s, whoever sends it", (profile) => {
    for (const caller of [AGENT, ADMIN]) {
      expect(() => ask(caller, profile, "example.org")).toThrow(
        expect.objectContaining({
          code: "forbidden",
          message: expect.stringMatching(/^limits.network: .*example.org/),
        }),
      );
    }
  });

  it.each(["example.org", "example.org:443", "a.example.com", "*.a.example.com", "*.example.com", "192.0.2.7:5432"])(
    "may be narrowed to %s",
    (host) => expect(ask(AGENT, "listed", host)).toEqual({ mode: "allow", hosts: [host] }),
  );

  it.each(["example.net", "example.com", "*.example.org", "example.org:22", "192.0.2.7:443", "notexample.com"])(
    "may not gain %s",
    (host) => expect(() => ask(ADMIN, "listed", "example.org", host)).toThrow(`does not allow ${host};`),
  );

  it("may be given up, and not lifted", () => {
    const network = { mode: "none" } as const;
    expect(resolve(AGENT, { profile: "listed", limits: { network } }).limits.network).toEqual(network);
    expect(() => resolve(ADMIN, { profile: "listed", limits: { network: null } })).toThrow("no request may loosen it");
  });
});
