import { formatList } from "../../contract";
import type { Limit } from "../limit";
import { visibleMounts } from "../mounts";
import { holdsFiles, type Mount } from "../parse/mountinfo";
import { toggled } from "../readings";

export const readOnlyRoot: Limit<"readOnlyRoot"> = {
  reads: { proc: ["mountinfo"] },

  effective: (evidence) => toggled(visibleMounts(evidence).get("/")?.readOnly),
  holds: () => true,
  means: () => "The kernel refuses writes to its image's files.",
  permits: () => "It may write to its image's files, until the host's disk is full.",

  review(evidence, ask, effective) {
    if (!ask || effective.kind !== "value") return null;
    const mounts = [...visibleMounts(evidence).values()];
    // A whole tmpfs is scratch space, which has a limit of its own. A folder of the host's tmpfs is a volume like any other.
    const volumes = evidence.record.mounts().map(({ path }) => path);
    const isScratch = ({ type, root, path }: Mount): boolean =>
      type === "tmpfs" && (root === "/" || root.endsWith(".sock") || !volumes.includes(path));
    const open = mounts.filter((mount) => !mount.readOnly && holdsFiles(mount) && !isScratch(mount));
    if (open.length === 0) return null;
    const message = `It can still write to ${formatList(open.map((mount) => mount.path))}, which no size limit bounds.`;
    // Someone else's container may have a volume on purpose. Our own must have none.
    return ask.by === "request"
      ? { kind: "fails", cause: { code: "writable-mount", message } }
      : { kind: "note", text: message };
  },
};
