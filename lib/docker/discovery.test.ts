import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, describe, expect, it } from "vitest";
import { sha256 } from "../util/sha256";
import type { Env } from "./contexts";
import { discoverEndpoints, parseEngineFlag } from "./discovery";
import { standardSockets } from "./standard-sockets";

let home: string;
beforeEach(() => void (home = mkdtempSync(join(tmpdir(), "limitproof-discovery-"))));
afterEach(() => rmSync(home, { recursive: true }));

const url = (name: string) => `unix://${join(home, `${name}.sock`)}`;

function put(path: string, content: string | Buffer = ""): void {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), content);
}

function addContext(Name: string, Host: string): void {
  put(`.docker/contexts/meta/${sha256(Name)}/meta.json`, JSON.stringify({ Name, Endpoints: { docker: { Host } } }));
}

function discover(env: Env = {}, flags: string[] = []) {
  const sockets = ["default", "rootless", "podman"].map((name) => ({ name, url: url(name) }));
  return discoverEndpoints(flags.map(parseEngineFlag), { HOME: home, ...env }, sockets);
}

/** The default engine has a star. */
const names = (env?: Env, flags?: string[]) =>
  discover(env, flags).map(({ name, isDefault }) => (isDefault ? `${name}*` : name));

describe("with no flags", () => {
  it("lists every place that it tried when there is no socket, and then only those that appear", () => {
    expect(names()).toEqual(["default*", "rootless", "podman"]);
    put("rootless.sock");
    expect(names()).toEqual(["rootless*"]);
    put("default.sock");
    expect(names()).toEqual(["default*", "rootless"]);
  });

  it("takes DOCKER_HOST as the only engine, over any context", () => {
    put("default.sock");
    addContext("work", url("default"));
    expect(discover({ DOCKER_HOST: "ssh://box", DOCKER_CONTEXT: "work" })).toEqual([
      { name: "default", url: "ssh://box", origin: "DOCKER_HOST", isDefault: true },
    ]);
  });

  it("makes the Docker CLI's choice the default, and watches both daemons", () => {
    put("default.sock");
    put("rootless.sock");
    addContext("mine", url("rootless"));
    put(".docker/config.json", '{"currentContext": "mine"}');
    expect(names()).toEqual(["mine*", "default"]);
    expect(names({ DOCKER_CONTEXT: "default" })).toEqual(["mine", "default*"]);
  });

  it.each(["utf8", "utf16le"] as const)(
    "reads a config.json that was saved as %s with a byte order mark",
    (encoding) => {
      put("default.sock");
      addContext("mine", url("rootless"));
      put(".docker/config.json", Buffer.from('\uFEFF{\r\n"currentContext": "mine"\r\n}', encoding));
      expect(names()).toEqual(["mine*", "default"]);
    },
  );

  it("counts a socket once, whatever links lead to it", () => {
    put("podman.sock");
    symlinkSync(join(home, "podman.sock"), join(home, "default.sock"));
    expect(names()).toEqual(["default*"]);
  });

  it("keeps the chosen context as the default while its daemon is down", () => {
    put("default.sock");
    addContext("mine", url("rootless"));
    expect(names({ DOCKER_CONTEXT: "mine" })).toEqual(["mine*", "default"]);
  });

  it("does not fall back to another engine when the chosen context does not exist", () => {
    put("default.sock");
    expect(discover({ DOCKER_CONTEXT: "gone" })[0]).toMatchObject({
      isDefault: true,
      problem: 'there is no Docker context named "gone"',
    });
  });

  it("dials a remote context only when it is the chosen one, with its certificates", () => {
    put("default.sock");
    addContext("production", "tcp://box:2376");
    const certPath = `.docker/contexts/tls/${sha256("production")}/docker`;
    put(`${certPath}/ca.pem`);
    expect(names()).toEqual(["default*"]);
    expect(discover({ DOCKER_CONTEXT: "production" })[0]?.tls).toEqual({
      certPath: join(home, certPath),
      verify: true,
    });
  });

  it("leaves out the named pipe of a context that WSL shares with Windows", () => {
    put("default.sock");
    addContext("desktop-linux", "npipe:////./pipe/dockerDesktopLinuxEngine");
    expect(names()).toEqual(["default*"]);
  });

  it("finds a Mac's Podman machine that has no helper installed", () => {
    put("T/podman/podman-machine-default-api.sock");
    const env = { HOME: home, TMPDIR: join(home, "T") };
    const found = discoverEndpoints([], env, standardSockets(env, "darwin").slice(1));
    expect(found).toMatchObject([{ name: "podman-machine", isDefault: true }]);
  });

  it("is not stopped by a damaged context", () => {
    put("rootless.sock");
    put(".docker/contexts/meta/0/meta.json", "{");
    addContext("mine", url("rootless"));
    expect(names()).toEqual(["mine*"]);
  });

  it("keeps a password out of what it reports", () => {
    const endpoints = discover({ DOCKER_HOST: "ssh://ops:secret@box" });
    expect(endpoints[0]?.problem).toContain("password");
    expect(JSON.stringify(endpoints)).not.toContain("secret");
  });

  it("turns TLS on as the Docker CLI does", () => {
    const tls = (env: Env) => discover({ DOCKER_HOST: "tcp://box:2376", ...env })[0]?.tls;
    expect(tls({})).toBeUndefined();
    expect(tls({ DOCKER_TLS_VERIFY: "1" })).toEqual({ certPath: join(home, ".docker"), verify: true });
    expect(tls({ DOCKER_TLS: "1", DOCKER_CERT_PATH: "/certs" })).toEqual({ certPath: "/certs", verify: false });
  });
});

describe("with --engine", () => {
  it("watches those engines alone, and the first is the default", () => {
    put("default.sock");
    expect(names({ DOCKER_HOST: "ssh://other" }, ["b=ssh://box", "a=tcp://box"])).toEqual(["b*", "a"]);
  });

  it("resolves a context by name", () => {
    addContext("production", "ssh://box");
    expect(discover({}, ["far=context://production"])[0]).toMatchObject({ name: "far", url: "ssh://box" });
  });

  it.each([
    [["unix:///run/docker.sock"], "is not NAME=URL"],
    [["my engine=tcp://box"], "is not a name"],
    [["a="], "a has no URL"],
    [["a=/run/docker.sock"], "try unix:///run/docker.sock"],
    [["a=tcp://one", "a=tcp://two"], 'Two engines are named "a"'],
  ])("says what is wrong with %j", (flags, advice) => {
    expect(() => discover({}, flags)).toThrow(advice);
  });
});
