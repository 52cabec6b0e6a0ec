import type { EvidenceSet } from "./evidence-set";
import { parseMountinfo, type Mount } from "./parse/mountinfo";

/** The mounts that the process can see: the last one at each path. */
export function visibleMounts(evidence: EvidenceSet): Map<string, Mount> {
  return new Map(parseMountinfo(evidence.text("proc/mountinfo") ?? "").map((mount) => [mount.path, mount]));
}

/** Whether `path` is `folder` or lies below it. */
export function isWithin(path: string, folder: string): boolean {
  return folder === "/" || path === folder || path.startsWith(`${folder}/`);
}
