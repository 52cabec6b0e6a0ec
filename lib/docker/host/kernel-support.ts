import { CGROUP_ROOT, userCgroups, v1Name, words, type CgroupController, type HostFiles } from "./reading";

/** Limits that a kernel can lack although it has their controller. */
const FEATURES = {
  cpu: { controller: "cpu", 1: "cpu.cfs_quota_us", 2: "cpu.max" },
  io: { controller: "io", 1: "blkio.throttle.read_bps_device", 2: "io.max" },
  swap: { controller: "memory", 1: "memory.memsw.limit_in_bytes", 2: "memory.swap.max" },
} as const;
type Feature = keyof typeof FEATURES;

/** A controller's row of /proc/cgroups. Linux 6.12 leaves out those built for cgroup v2 alone. */
export function kernelRow(files: HostFiles, name: CgroupController): { onV1: boolean; enabled: boolean } | null {
  const rows = files["/proc/cgroups"]?.split("\n").map(words);
  const row = rows?.find((fields) => fields[0] === v1Name(name));
  return row ? { onV1: row[1] !== "0", enabled: row[3] === "1" } : null;
}

/** The word of the boot line that turns the controller off. */
export function disablingArgument(files: HostFiles, name: CgroupController): string | null {
  const disables = (word: string): boolean =>
    word.startsWith("cgroup_disable=") && word.split(/[=,]/).some((each) => each === name || each === v1Name(name));
  return words(files["/proc/cmdline"]).find(disables) ?? null;
}

export function v1Mount(files: HostFiles, name: CgroupController): string | null {
  const mounts = files["/proc/self/mountinfo"]?.split("\n").map(words);
  return mounts?.find((fields) => fields.at(-1)?.split(",").includes(v1Name(name)))?.[4] ?? null;
}

export function controllersAt(files: HostFiles, cgroup: string): string[] | null {
  const text = files[`${cgroup}/cgroup.controllers`];
  return text === undefined ? null : words(text);
}

export function ownCgroup(files: HostFiles): string {
  return /^0::(.*)$/m.exec(files["/proc/self/cgroup"] ?? "")?.[1] ?? "/";
}

/** Where to look for a feature's file on v2. The root cgroup has none of them. */
function sampleCgroups(files: HostFiles, uid: number | null): string[] {
  const own = ownCgroup(files);
  const user = uid === null ? [] : userCgroups(uid).slice(-1);
  return [...user, `${CGROUP_ROOT}/system.slice`, ...(own === "/" ? [] : [CGROUP_ROOT + own])];
}

export function featureFiles(files: HostFiles, version: 1 | 2, uid: number | null): string[] {
  const features = Object.values(FEATURES);
  if (version === 2) {
    const names = ["cgroup.controllers", ...features.map((feature) => feature[2])];
    return sampleCgroups(files, uid).flatMap((cgroup) => names.map((name) => `${cgroup}/${name}`));
  }
  return features.flatMap((feature) => {
    const mount = v1Mount(files, feature.controller);
    return mount ? [`${mount}/${feature[1]}`] : [];
  });
}

/** True only when a cgroup that has the controller was seen without the limit's file. */
export function lacksFeature(files: HostFiles, version: 1 | 2, uid: number | null, name: string): boolean {
  if (!(name in FEATURES)) return false;
  const feature = FEATURES[name as Feature];
  const seen =
    version === 1
      ? [v1Mount(files, feature.controller)].filter((mount) => mount !== null)
      : sampleCgroups(files, uid).filter((cgroup) => controllersAt(files, cgroup)?.includes(feature.controller));
  return seen.length > 0 && seen.every((cgroup) => files[`${cgroup}/${feature[version]}`] === undefined);
}
