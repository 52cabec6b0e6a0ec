import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { findPrograms } from "../../lib/images/find-programs";
import { packagePath } from "../../lib/util/package-path";
import { APT_INSTALL } from "../../scripts/setup/install-programs";
import { folderWith, startCommand } from "../lab/commands";
import { lacks } from "../lab/engines";

describe.skipIf(lacks("lab"))("quickstart", () => {
  it("installs no package that would remove another, as docker.io would remove podman-docker", async () => {
    const cwd = folderWith();
    mkdirSync(join(cwd, "rival/DEBIAN"), { recursive: true, mode: 0o755 });
    const control = ["Package: rival", "Version: 1", "Architecture: all", "Conflicts: git", "Description: A rival"];
    writeFileSync(join(cwd, "rival/DEBIAN/control"), `${control.join("\n")}\n`);
    expect((await startCommand(["dpkg-deb", "--build", "rival"], { cwd }).ended).code).toBe(0);
    const simulate = (flags: string[]) =>
      startCommand(["apt-get", "--simulate", ...flags, "./rival.deb"], { cwd, env: { LC_ALL: "C" } }).ended;

    expect((await simulate(APT_INSTALL)).stderr).toContain("remove is disabled");
    expect((await simulate(APT_INSTALL.filter((flag) => flag !== "--no-remove"))).stdout).toContain("Remv git");
  });

  it("tells a Podman user how to turn its socket on, and offers no Docker", async () => {
    const home = folderWith({ podman: "#!/bin/sh\n", "not-a-program": "" });
    chmodSync(join(home, "podman"), 0o755);
    // In a mount namespace of its own, this machine has neither dockerd nor any engine's socket.
    const hide = findPrograms("dockerd").map((path) => `mount --bind ${home}/not-a-program ${path}`);
    const script = [...hide, "mount -t tmpfs none /run", 'exec "$@"'].join(" && ");
    const code = `import("./scripts/setup/ensure-engine.ts").then((m) => (m.default ?? m).ensureEngine([], "${home}"))`;
    const command = ["unshare", "--mount", "sh", "-c", script, "sh", process.execPath, "--import", "tsx", "-e", code];
    const env = { HOME: home, PATH: `${home}:${process.env.PATH}`, DOCKER_HOST: undefined, DOCKER_CONFIG: home };
    expect(await startCommand(command, { cwd: packagePath(), env }).ended).toMatchObject({
      code: 0,
      stdout: "Podman is installed, but its API socket is off. Turn it on with: systemctl enable --now podman.socket\n",
    });
  });
});
