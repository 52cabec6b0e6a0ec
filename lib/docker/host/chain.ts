import type { Host } from "../../contract";
import { controllersAt, kernelRow, v1Mount } from "./kernel-support";
import { CGROUP_CONTROLLERS, CGROUP_ROOT, userCgroups, type CgroupController, type HostReading } from "./reading";

type Level = Host["chain"][number];

/** The levels that a controller passes on its way from the kernel to a container, under its v2 name. */
export function chainOf(reading: HostReading): Level[] {
  const { facts, account } = reading;
  const kernel = reading.readFrom === "engine" ? [] : facts.cgroupVersion === 2 ? v2Levels(reading) : v1Levels(reading);
  if (!account) return kernel;
  const supported = (name: CgroupController): boolean => facts.cgroupDriver !== "none" && account.supports[name];
  return [...kernel, level("dockerd", "docker info", supported)];
}

function level(name: string, path: string, has: (controller: CgroupController) => boolean): Level {
  return { name, path, controllers: CGROUP_CONTROLLERS.filter(has) };
}

function v1Levels({ files }: HostReading): Level[] {
  return [
    level("kernel", "/proc/cgroups", (name) => kernelRow(files, name)?.enabled === true),
    level("mounts", "/proc/self/mountinfo", (name) => v1Mount(files, name) !== null),
  ];
}

function v2Levels({ files, uid }: HostReading): Level[] {
  // A system engine's containers get any controller that the root has: systemd passes it down on demand.
  return [CGROUP_ROOT, ...(uid === null ? [] : userCgroups(uid))].map((cgroup) => ({
    name: cgroup === CGROUP_ROOT ? "root" : cgroup.slice(cgroup.lastIndexOf("/") + 1),
    path: `${cgroup}/cgroup.controllers`,
    controllers: controllersAt(files, cgroup),
  }));
}
