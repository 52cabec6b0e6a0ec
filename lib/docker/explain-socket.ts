import { existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fix, shellQuote, type Cause, type Fix } from "../contract";

export interface Explanation {
  cause: Cause;
  fix: Fix;
}

export function explanation(code: string, message: string, mend: Fix): Explanation {
  return { cause: { code, message }, fix: mend };
}

/** What an explanation needs to know of this machine. */
export interface Machine {
  platform: NodeJS.Platform;
  has: (program: string) => boolean;
}

export const THIS_MACHINE: Machine = {
  platform: process.platform,
  has: (program) =>
    [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"].some((folder) => existsSync(join(folder, program))),
};

const SYSTEM_SOCKET = /^(\/var)?\/run\/docker\.sock$/;

/** Nothing listens at `path`: tells a product that is not installed from one that is not running. */
export function explainSilentSocket(path: string, machine: Machine): Explanation {
  const stopped = (what: string, ...commands: string[]): Explanation =>
    explanation("not-running", `${what} is not running: nothing listens at ${path}.`, fix(`Start ${what}.`, commands));
  const absent = (what: string, mend: Fix): Explanation =>
    explanation("not-installed", `${what} is not installed: there is no socket at ${path}.`, mend);
  const install = (what: string, debian: string, fedora: string, ...then: string[]): Explanation => {
    const apt = machine.has("apt-get") && `sudo apt-get update && sudo apt-get install -y ${debian}`;
    const command = apt || (machine.has("dnf") && `sudo dnf install -y ${fedora}`);
    return absent(what, fix(`Install ${what}.`, command ? [command, ...then] : []));
  };

  if (path.includes("/pipe/") && machine.platform !== "win32") {
    const mend = fix(
      "In WSL, turn on Docker Desktop's integration for this distribution, and use the default context.",
      ["docker context use default"],
    );
    return explanation("bad-address", `${path} is a Windows named pipe, which cannot be opened from here.`, mend);
  }
  // Whoever has only Podman should be told how to start that, and not to install Docker.
  const docker = machine.platform === "linux" ? "dockerd" : "docker";
  const onlyPodman = SYSTEM_SOCKET.test(path) && machine.has("podman") && !machine.has(docker);
  if (onlyPodman || /\/podman(-machine-.*)?\.sock$/.test(path)) {
    if (machine.platform !== "linux") {
      return machine.has("podman") ? stopped("Podman", "podman machine start") : install("Podman", "podman", "podman");
    }
    const start = `${path.startsWith("/run/podman/") ? "sudo systemctl" : "systemctl --user"} enable --now podman.socket`;
    return machine.has("podman") ? stopped("Podman's API", start) : install("Podman", "podman", "podman", start);
  }
  const desktop = /\/\.docker\/(run|desktop)\/docker\.sock$|\/pipe\//.test(path);
  if (desktop || (machine.platform !== "linux" && SYSTEM_SOCKET.test(path))) {
    const program = { linux: "docker-credential-desktop", win32: "docker.exe" }[machine.platform as string] ?? "docker";
    return machine.has(program)
      ? stopped("Docker Desktop", machine.platform === "darwin" ? "open -a Docker" : "docker desktop start")
      : absent("Docker Desktop", fix("Install Docker Desktop, or use another engine."));
  }
  if (SYSTEM_SOCKET.test(path)) {
    const start = machine.has("systemctl") ? "sudo systemctl start docker" : "sudo service docker start";
    return machine.has("dockerd") ? stopped("Docker", start) : install("Docker", "docker.io", "moby-engine", start);
  }
  if (/^\/run\/user\/\d+\/docker\.sock$/.test(path)) {
    if (machine.has("rootlesskit")) return stopped("Rootless Docker", "systemctl --user start docker");
    return absent("Rootless Docker", fix("Install Docker's rootless extras and run dockerd-rootless-setuptool.sh."));
  }
  const mend = fix(
    "Start the engine that listens there, or correct the path. This lists the engines that Docker knows of.",
    ["docker context ls"],
  );
  return explanation("not-running", `Nothing listens at ${path}.`, mend);
}

export function explainDeniedSocket(path: string): Explanation {
  const message = `This user may not open ${path}.`;
  const group = groupWithAccess(path);
  if (!SYSTEM_SOCKET.test(path) && !group) {
    const mend = fix("Run limitproof as the user who owns the socket.", [`ls -l ${shellQuote(path)}`]);
    return explanation("permission-denied", message, mend);
  }
  const name = SYSTEM_SOCKET.test(path) ? "docker" : `"$(stat -Lc %G ${shellQuote(path)})"`;
  const mend = fix(
    "Join the socket's group, then start limitproof from the new shell or after a new login.",
    [`sudo usermod -aG ${name} "$(id -un)"`, `newgrp ${name}`],
    "Whoever may use a system engine's socket can become root on this host.",
  );
  return explanation("permission-denied", message, mend);
}

/** The socket's group, when joining it would help and it is not root's. */
function groupWithAccess(path: string): number | null {
  try {
    const { gid, mode } = statSync(path);
    return mode & 0o020 && gid !== 0 ? gid : null;
  } catch {
    return null;
  }
}
