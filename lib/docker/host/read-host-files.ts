import type { EngineFacts } from "../../contract";
import { BOOT_FILES } from "./boot-fix";
import { unitFiles, unitFolders } from "./delegation";
import { featureFiles } from "./kernel-support";
import { CGROUP_ROOT, userCgroups, type FileSource, type HostFiles } from "./reading";

const KERNEL_FILES = ["/proc/cgroups", "/proc/cmdline", "/proc/partitions", "/proc/self/cgroup", "/sys/block/"];

/** The kernel's files that a diagnosis needs. They read the same on the host and in a container. */
export async function readKernelFiles(source: FileSource, facts: EngineFacts, uid: number | null): Promise<HostFiles> {
  const files = await readAll(source, KERNEL_FILES);
  // Only the lines that matter are kept, so that two readings of an unchanged host are equal.
  const keep = async (path: string, pattern: RegExp): Promise<void> => {
    const lines = (await source(path))?.split("\n");
    if (lines) files[path] = lines.filter((line) => pattern.test(line)).join("\n");
  };
  await keep("/proc/meminfo", /^SwapTotal:/);
  if (facts.cgroupVersion === 1) await keep("/proc/self/mountinfo", / - cgroup /);
  else {
    const levels = [CGROUP_ROOT, ...(uid === null ? [] : userCgroups(uid))];
    const paths = [`${CGROUP_ROOT}/cgroup.type`, ...levels.map((level) => `${level}/cgroup.controllers`)];
    Object.assign(files, await readAll(source, paths));
  }
  return { ...files, ...(await readAll(source, featureFiles(files, facts.cgroupVersion, uid))) };
}

/** The host's configuration, which says how far a fix has come and how to word the next step. */
export async function readConfigFiles(source: FileSource, uid: number | null): Promise<HostFiles> {
  const files = await readAll(source, [...BOOT_FILES, ...(uid === null ? [] : unitFolders(uid))]);
  return uid === null ? files : { ...files, ...(await readAll(source, unitFiles(files, uid))) };
}

async function readAll(source: FileSource, paths: string[]): Promise<HostFiles> {
  const entries = await Promise.all(paths.map(async (path) => [path, await source(path)] as const));
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== null));
}
