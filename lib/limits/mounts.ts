import type { Dossier } from "./dossier";
import { parseMountinfo, type Mount } from "./parse/mountinfo";

/** A volume or a bind mount, as the container's record lists it. */
export interface RecordedMount {
  Type: string;
  Source?: string;
  Destination: string;
  RW?: boolean;
}

/** The mounts that the process can see: the last one at each path. */
export function visibleMounts(evidence: Dossier): Map<string, Mount> {
  return new Map(parseMountinfo(evidence.text("proc/mountinfo") ?? "").map((mount) => [mount.path, mount]));
}

export function recordedMounts(evidence: Dossier): RecordedMount[] {
  return (evidence.inspect<RecordedMount[]>("Mounts") ?? []).filter(({ Type }) => Type !== "tmpfs");
}

/** Whether `path` is `folder` or lies below it. */
export function isWithin(path: string, folder: string): boolean {
  return folder === "/" || path === folder || path.startsWith(`${folder}/`);
}
