import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseAddress, withoutPassword } from "./address";

describe("parseAddress", () => {
  it.each([
    ["unix:///run/docker.sock", { kind: "socket", path: "/run/docker.sock" }],
    [" unix:///home/a b/docker.sock\r\n", { kind: "socket", path: "/home/a b/docker.sock" }],
    ["npipe:////./pipe/docker_engine", { kind: "socket", path: "//./pipe/docker_engine" }],
    ["tcp://box:2376", { kind: "tcp", host: "box", port: 2376, tls: false }],
    ["box:2375", { kind: "tcp", host: "box", port: 2375, tls: false }],
    ["TCP://[::1]:80/", { kind: "tcp", host: "::1", port: 80, tls: false }],
    ["https://box", { kind: "tcp", host: "box", port: null, tls: true }],
    ["ssh://box", { kind: "ssh", host: "box", port: null, user: null, socketPath: null }],
    [
      "ssh://ops@box:2222/run/user/1000/docker.sock",
      { kind: "ssh", host: "box", port: 2222, user: "ops", socketPath: "/run/user/1000/docker.sock" },
    ],
  ])("reads %j", (text, address) => {
    expect(parseAddress(text)).toEqual(address);
  });

  it.each([
    ["/run/docker.sock", "try unix:///run/docker.sock"],
    ["unix://", "needs the socket's path"],
    ["fd://", "fd:// is not a way to reach an engine"],
    ["tcp://box:99999", "is not an engine's URL"],
    ["tcp://box:2375/v1.41", "try tcp://box:2375"],
    ["ssh://-oProxyCommand=x", "is not an engine's URL"],
    ["ssh://ops:secret@box", "a password cannot be part of the URL"],
    ["unix:///a\nb", "control character"],
  ])("says how to mend %j", (text, advice) => {
    expect(() => parseAddress(text)).toThrow(advice);
  });

  it("gives a host that ssh cannot take for an option, or else advice", () => {
    const urls = fc.tuple(fc.constantFrom("ssh://", "tcp://", "ssh://a@", ""), fc.string());
    const property = fc.property(urls, (parts) => {
      let address;
      try {
        address = parseAddress(parts.join(""));
      } catch (error) {
        return /try |use /.test((error as Error).message);
      }
      return address.kind === "socket" || /^[\w:][\w.:-]*$/.test(address.host);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

it("hides a password, and nothing else", () => {
  expect(withoutPassword("ssh://ops:p@ss@box:22")).toBe("ssh://ops@box:22");
  expect(withoutPassword("ssh://ops@box:22")).toBe("ssh://ops@box:22");
});
