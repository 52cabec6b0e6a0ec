import { posix } from "node:path";
import { parseMountinfo, type Mount } from "../limits/parse/mountinfo";
import type { CgroupVersion } from "./counters";

/** Where one hierarchy keeps a process. */
export interface Place {
  /** The container's own cgroup, or null when the process sits in one that it shares with others. */
  own: string | null;
  /** The cgroups above that, nearest first. A shared cgroup is the first of them. */
  above: string[];
  /** The line of /proc/PID/cgroup that says so. */
  line: string;
}

export interface CgroupPlaces {
  version: CgroupVersion;
  /** Undefined when this process cannot see the hierarchy; null when the kernel has none for the file's controller. */
  of: (file: string) => Place | null | undefined;
  /** Some hierarchy names the container, which shows that the PID is the container's. */
  namesContainer: boolean;
}

function placeIn(mount: Mount, path: string, line: string, containerId: string): Place | undefined {
  // A path that climbs out of this process's cgroup namespace, or lies outside the mount, cannot be followed.
  const relative = posix.relative(mount.root, path);
  if ([path, mount.root, relative].some((way) => way.split("/").includes(".."))) return undefined;

  const parts = relative.split("/").filter(Boolean);
  const named = parts.findIndex((part) => part.includes(containerId));
  // crun applies limits in a child called "container". Any other child was made from inside, and binds only its members.
  const depth = named === -1 ? parts.length : parts[named + 1] === "container" ? named + 2 : named + 1;
  const folders = Array.from({ length: depth + 1 }, (_, up) => posix.join(mount.path, ...parts.slice(0, depth - up)));
  return named === -1
    ? { own: null, above: folders, line }
    : { own: folders[0] ?? null, above: folders.slice(1), line };
}

/** From /proc/PID/cgroup, and this process's own mountinfo, which says where each hierarchy is mounted. */
export function cgroupPlaces(membership: string, ownMountinfo: string, containerId: string): CgroupPlaces {
  // A hierarchy can be mounted many times, whole or in part. The usual place comes first.
  const usual = (mount: Mount): number => Number(mount.path.startsWith("/sys/fs/cgroup"));
  const mounts = parseMountinfo(ownMountinfo)
    .reverse()
    .sort((a, b) => usual(b) - usual(a));
  const naming = new Set<string>();
  const places = new Map<string, Place | undefined>();
  for (const line of membership.split("\n")) {
    const [, controllers, path] = /^\d+:([^:]*):(\/.*)$/.exec(line) ?? [];
    if (controllers === undefined || path === undefined) continue;
    for (const controller of controllers.split(",")) {
      const found = mounts
        .filter(({ type, superOptions }) =>
          controller === "" ? type === "cgroup2" : type === "cgroup" && superOptions.includes(controller),
        )
        .map((mount) => placeIn(mount, path, line, containerId));
      places.set(controller, found.find(Boolean));
      if (path.includes(containerId)) naming.add(controller);
    }
  }

  // A v1 host may also have an empty v2 hierarchy, and a v2 host a stray v1 one. The engine's is where it put the container.
  const hierarchies = naming.has("") ? naming : places;
  const version = ["cpu", "memory", "pids", "devices"].some((controller) => hierarchies.has(controller)) ? 1 : 2;
  const of = (file: string): Place | null | undefined => {
    const controller = version === 1 ? file.slice(0, file.indexOf(".")) : "";
    return places.has(controller) ? places.get(controller) : null;
  };
  return { version, of, namesContainer: naming.size > 0 };
}
