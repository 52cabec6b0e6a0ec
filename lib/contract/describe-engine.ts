import type { EngineFacts } from "./engine";

/** "Docker 26.1.5, rootless, cgroup v2 (driver systemd), Linux 6.12.0". */
export function describeEngine(facts: EngineFacts): string {
  const { product, version, rootless, cgroupVersion, cgroupDriver, kernelVersion } = facts;
  const name = `${product === "podman" ? "Podman" : "Docker"} ${version}`;
  return `${name}, ${rootless ? "rootless" : "rootful"}, cgroup v${cgroupVersion} (driver ${cgroupDriver}), Linux ${kernelVersion}`;
}
