import type { EngineFacts, Host } from "../../contract";
import type { EngineAccount } from "./engine-account";

/** Files by path. A folder's path ends in a slash and holds its names, one a line. What is absent has no entry. */
export type HostFiles = Record<string, string>;

/** Everything that a diagnosis is made from, as it was read. */
export interface HostReading {
  readFrom: Host["readFrom"];
  facts: EngineFacts;
  /** Null where the engine's word is worth nothing (Podman), or could not be had. */
  account: EngineAccount | null;
  /** The user that a rootless engine runs as. */
  uid: number | null;
  /** Whether limitproof runs as that user, on that host. */
  sameUser: boolean;
  files: HostFiles;
}

/** Reads a file, or lists a folder whose path ends in a slash. Null when it is not there. */
export type FileSource = (path: string) => Promise<string | null>;

export const CGROUP_ROOT = "/sys/fs/cgroup";

export const CGROUP_CONTROLLERS = ["cpu", "cpuset", "io", "memory", "pids"] as const;
export type CgroupController = (typeof CGROUP_CONTROLLERS)[number];

export function v1Name(controller: CgroupController): string {
  return controller === "io" ? "blkio" : controller;
}

export function words(text: string | null | undefined): string[] {
  return text?.split(/\s+/).filter(Boolean) ?? [];
}

/** The cgroups between the root and a rootless engine's containers, outermost first. */
export function userCgroups(uid: number): string[] {
  const slice = `${CGROUP_ROOT}/user.slice/user-${uid}.slice`;
  return [`${CGROUP_ROOT}/user.slice`, slice, `${slice}/user@${uid}.service`];
}
