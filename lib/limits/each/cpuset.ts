import type { Limit } from "../limit";
import { parseCpuList } from "../parse/cgroup";
import { UNKNOWN, UNLIMITED, value } from "../readings";

/** A bit for each CPU. A long list of wide ranges costs little this way, whoever wrote it. */
const maskOf = (list: string): bigint =>
  (parseCpuList(list) ?? []).reduce((mask, [first, last]) => mask | ((2n << BigInt(last)) - (1n << BigInt(first))), 0n);

export const cpuset: Limit<"cpuset"> = {
  controller: "cpuset",
  reads: { v1: ["cpuset.effective_cpus"], v2: ["cpuset.cpus.effective"] },

  effective(evidence) {
    const file = evidence.get("cgroup/cpuset.cpus.effective") ?? evidence.get("cgroup/cpuset.effective_cpus");
    if (file?.missing) return UNLIMITED;
    if (!file || !parseCpuList(file.raw)) return UNKNOWN;
    // A cgroup always lists its CPUs. All of them, when nobody asked, is no pinning.
    const count = maskOf(file.raw).toString(2).replaceAll("0", "").length;
    const everyCpu = count >= (evidence.number("engine/cpus") ?? Infinity);
    return everyCpu && evidence.record.limit("cpuset").kind !== "value" ? UNLIMITED : value(file.raw);
  },

  holds: (asked, effective) => (maskOf(effective) & ~maskOf(asked)) === 0n,
  means: (list) => `It runs only on CPUs ${list}.`,
  permits: () => "It may run on any CPU.",
};
