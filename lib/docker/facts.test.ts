import { describe, expect, it } from "vitest";
import { negotiateApi, parseFacts, parseVersion } from "./facts";

const version = (MinAPIVersion: string | undefined, ApiVersion: string) => parseVersion({ ApiVersion, MinAPIVersion });

describe("API negotiation", () => {
  it.each([
    ["Docker 20.10", "1.12", "1.41", "1.41"],
    ["Docker 26.1", "1.24", "1.45", "1.45"],
    ["Docker 29.0", "1.44", "1.52", "1.45"],
    ["an engine that has dropped the preferred version", "1.50", "1.100", "1.50"],
    ["an engine that names no minimum", undefined, "1.41", "1.41"],
  ])("suits %s", (_engine, min, max, agreed) => {
    expect(negotiateApi(version(min, max))).toBe(agreed);
  });

  it("refuses engines that cannot work", () => {
    expect(() => negotiateApi(version("1.12", "1.39"))).toThrow("its API, 1.39, is older than 1.40");
    expect(() => parseVersion({ ApiVersion: "1.45", Os: "windows" })).toThrow("Windows containers");
    expect(() => parseVersion("<html>")).toThrow("not an engine's");
  });
});

describe("the default system call filter", () => {
  it.each([
    [["name=seccomp,profile=builtin"], "filtered"],
    [["name=apparmor", "name=seccomp,profile=unconfined"], "unconfined"],
    [null, "unsupported"],
  ])("of %j is %s", (SecurityOptions, seccomp) => {
    expect(parseFacts(version("1.24", "1.45"), { NCPU: 2, MemTotal: 1, SecurityOptions }).seccomp).toBe(seccomp);
  });
});
