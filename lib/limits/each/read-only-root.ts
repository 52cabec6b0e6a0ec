import { formatList } from "../../contract";
import type { Dossier } from "../dossier";
import type { Limit } from "../limit";
import { holdsFiles, parseMountinfo, type Mount } from "../parse/mountinfo";
import { toggled, UNKNOWN } from "../readings";

/** The mounts that the process can see: the last one at each path. */
export function visibleMounts(evidence: Dossier): Map<string, Mount> {
  return new Map(parseMountinfo(evidence.text("proc/mountinfo") ?? "").map((mount) => [mount.path, mount]));
}

export const readOnlyRoot: Limit<"readOnlyRoot"> = {
  flag: () => "--read-only",
  settings: () => ({ HostConfig: { ReadonlyRootfs: true } }),
  reads: { inspect: ["HostConfig.ReadonlyRootfs"], proc: ["mountinfo"] },

  recorded(evidence) {
    const readOnly = evidence.inspect<boolean>("HostConfig.ReadonlyRootfs");
    return readOnly === undefined ? UNKNOWN : toggled(readOnly === true);
  },

  effective: (evidence) => toggled(visibleMounts(evidence).get("/")?.readOnly),
  holds: () => true,
  means: () => "The kernel refuses writes to its image's files.",
  permits: () => "It may write to its image's files, until the host's disk is full.",

  review(evidence, ask, effective) {
    if (!ask || effective.kind !== "value") return null;
    const mounts = [...visibleMounts(evidence).values()];
    const open = mounts.filter((mount) => !mount.readOnly && holdsFiles(mount) && mount.type !== "tmpfs");
    if (open.length === 0) return null;
    const message = `It can still write to ${formatList(open.map((mount) => mount.path))}, which no size limit bounds.`;
    // Someone else's container may have a volume on purpose. Our own must have none.
    return ask.by === "request"
      ? { kind: "fails", cause: { code: "writable-mount", message } }
      : { kind: "note", text: message };
  },
};
