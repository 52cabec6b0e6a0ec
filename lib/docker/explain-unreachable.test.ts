import { describe, expect, it } from "vitest";
import type { Endpoint } from "./discovery";
import { explainUnreachable } from "./explain-unreachable";

/** These errors are constructed. e2e/engine/connect.test.ts has those that a test can cause. */
function explain(url: string, code: string, programs: string[] = [], { platform = "linux", message = code } = {}) {
  const endpoint: Endpoint = { name: "default", url, origin: "socket", isDefault: true };
  const machine = { platform: platform as NodeJS.Platform, has: (program: string) => programs.includes(program) };
  const { cause, fix } = explainUnreachable(endpoint, Object.assign(new Error(message), { code }), machine);
  return [cause.code, ...fix.commands];
}

const SYSTEM = "unix:///var/run/docker.sock";

describe("a local socket", () => {
  it("tells not installed from not running", () => {
    expect(explain(SYSTEM, "ENOENT", ["apt-get", "systemctl"])).toEqual([
      "not-installed",
      "sudo apt-get update && sudo apt-get install -y docker.io",
      "sudo systemctl start docker",
    ]);
    expect(explain(SYSTEM, "ENOENT", ["dockerd", "systemctl"])).toEqual(["not-running", "sudo systemctl start docker"]);
    expect(explain(SYSTEM, "ECONNREFUSED", ["dockerd"])).toEqual(["not-running", "sudo service docker start"]);
  });

  it.each([
    ["unix:///run/user/1000/docker.sock", "rootlesskit", "linux", "systemctl --user start docker"],
    ["unix:///run/user/1000/podman/podman.sock", "podman", "linux", "systemctl --user enable --now podman.socket"],
    ["unix:///run/podman/podman.sock", "podman", "linux", "sudo systemctl enable --now podman.socket"],
    [SYSTEM, "docker", "darwin", "open -a Docker"],
  ])("starts the product that belongs at %s with %s on %s", (url, program, platform, command) => {
    expect(explain(url, "ENOENT", [program], { platform })).toEqual(["not-running", command]);
  });

  it("names the group to join", () => {
    expect(explain(SYSTEM, "EACCES")).toEqual([
      "permission-denied",
      'sudo usermod -aG docker "$(id -un)"',
      "newgrp docker",
    ]);
  });

  it("keeps a strange path one word in a command", () => {
    expect(explain("unix:///no/such $(x).sock", "EACCES")).toEqual(["permission-denied", "ls -l '/no/such $(x).sock'"]);
  });
});

describe("a remote engine", () => {
  it("is out of reach when its name does not resolve", () => {
    expect(explain("tcp://box:2375", "ENOTFOUND")).toEqual(["host-unreachable", "ping -c 3 box"]);
  });

  it.each([
    ["bash: line 1: docker: command not found", "not-installed", "ssh -l ops -- box docker version"],
    [
      "dial unix /var/run/docker.sock: connect: permission denied",
      "permission-denied",
      `ssh -t -l ops -- box 'sudo usermod -aG docker "$(id -un)"'`,
    ],
  ])("passes on what ssh said: %s", (message, ...expected) => {
    expect(explain("ssh://ops@box", "SSH", [], { message })).toEqual(expected);
  });
});
