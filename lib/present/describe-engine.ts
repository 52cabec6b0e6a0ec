import { formatList, type EngineFacts, type EngineView } from "../contract";

export function productName({ product, version }: EngineFacts): string {
  return `${product === "podman" ? "Podman" : "Docker"} ${version}`;
}

/** "Docker 26.1.5, rootless, cgroup v2 (driver systemd), Linux 6.12.0". */
export function describeEngine(facts: EngineFacts): string {
  const { rootless, cgroupVersion, cgroupDriver, kernelVersion } = facts;
  return `${productName(facts)}, ${rootless ? "rootless" : "rootful"}, cgroup v${cgroupVersion} (driver ${cgroupDriver}), Linux ${kernelVersion}`;
}

/** With no engine at all, every usual socket is tried. Those of products that are not installed get one sentence. */
export function setAsideAbsent<E extends Pick<EngineView, "name" | "origin" | "isDefault" | "cause">>(
  engines: readonly E[],
): { told: E[]; alsoTried: string | null } {
  const absent = engines.filter(
    ({ origin, isDefault, cause }) => origin === "socket" && !isDefault && cause?.code === "not-installed",
  );
  const names = formatList(absent.map(({ name }) => name));
  return {
    told: engines.filter((engine) => !absent.includes(engine)),
    alsoTried: names ? `Also looked for, and not installed: ${names}.` : null,
  };
}
