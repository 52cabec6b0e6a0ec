import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import type { Env } from "./contexts";

export interface NamedUrl {
  name: string;
  url: string;
}

/** Where engines listen when no context names them. The first is the Docker CLI's `default`. */
export function standardSockets(env: Env, platform = process.platform): NamedUrl[] {
  if (platform === "win32") return [{ name: "default", url: "npipe:////./pipe/docker_engine" }];
  const home = env.HOME || homedir();
  const runtime = env.XDG_RUNTIME_DIR || `/run/user/${process.getuid?.()}`;
  const paths =
    platform === "linux"
      ? {
          rootless: join(runtime, "docker.sock"),
          desktop: join(home, ".docker/desktop/docker.sock"),
          podman: join(runtime, "podman/podman.sock"),
          "podman-system": "/run/podman/podman.sock",
        }
      : {
          desktop: join(home, ".docker/run/docker.sock"),
          // This link is made only where podman-mac-helper is installed. The next is the machine's own socket.
          podman: join(home, ".local/share/containers/podman/machine/podman.sock"),
          "podman-machine": join(env.TMPDIR || tmpdir(), "podman/podman-machine-default-api.sock"),
        };
  const sockets = Object.entries({ default: "/var/run/docker.sock", ...paths });
  return sockets.map(([name, path]) => ({ name, url: `unix://${path}` }));
}
