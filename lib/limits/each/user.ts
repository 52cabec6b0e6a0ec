import type { Limit } from "../limit";
import { uidInside } from "../parse/status";
import { procStatus, UNKNOWN, UNLIMITED, value } from "../readings";

/** "nobody" in nearly every image. */
export const SANDBOX_UID = 65534;

export const user: Limit<"user"> = {
  perProcess: "needs-record",
  reads: { proc: ["status", "uid_map"] },

  effective(evidence) {
    // Real, effective, saved and file system uids. Root in any of them can be taken up again.
    const uids = procStatus(evidence, "Uid")?.split(/\s+/) ?? [];
    if (uids.length === 0 || !uids.every((uid) => /^\d+$/.test(uid))) return UNKNOWN;
    // Seen from the host, a rootless container's root is an ordinary uid, which only the map gives away.
    const map = evidence.get("proc/status")?.inside ? "" : evidence.get("proc/uid_map")?.raw;
    if (map === undefined) return UNKNOWN;
    const inside = uids.map((uid) => uidInside(Number(uid), map));
    if (inside.includes(null)) return UNKNOWN;
    return inside.includes(0) ? UNLIMITED : value(`uid ${inside[0]}`);
  },

  holds: () => true,
  means: (who) => `It runs as ${who}, not as root.`,
  permits: () => "It runs as root inside the container.",
};
