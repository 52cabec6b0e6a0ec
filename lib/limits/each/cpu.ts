import { formatCores, plural } from "../../contract";
import type { Limit } from "../limit";
import { parseCpuQuota } from "../parse/cgroup";
import { ceiling, cgroupCeiling } from "../readings";

/** The systemd driver rounds a quota up to a whole percent. */
const wholePercent = (cores: number): number => Math.ceil(cores * 100 - 1e-6);

/** Use is averaged over at least this long before it is compared with the limit. */
export const CPU_WINDOW_MS = 5000;
/** A window can hold two more periods than its length (its edges, and a burst), and kernel work is not throttled. */
const mostCoresUnder = (limit: number): number => limit * 1.4 + 0.15;

export const cpu: Limit<"cpu"> = {
  controller: "cpu",
  reads: {
    v1: ["cpu.cfs_quota_us", "cpu.cfs_period_us"],
    v2: ["cpu.max"],
  },

  effective: (evidence) =>
    ceiling(
      cgroupCeiling(evidence, "cpu.max", (raw) => parseCpuQuota(raw.split(" ")[0] ?? "", raw.split(" ")[1] ?? "")) ??
        cgroupCeiling(evidence, "cpu.cfs_quota_us", (raw, level) =>
          parseCpuQuota(raw, evidence.text(`${level}cpu.cfs_period_us`) ?? ""),
        ),
    ),

  holds: (asked, effective) => wholePercent(effective) <= wholePercent(asked),
  means: (cores) => `The kernel slows it to ${formatCores(cores)}.`,

  permits(evidence) {
    const cpus = evidence.number("engine/cpus");
    return cpus && cpus > 1 ? `It may use all ${plural(cpus, "core")}.` : "It may use all of the host's CPU.";
  },

  review(evidence, ask) {
    const used = evidence.number("behaviour/cpu");
    if (!ask || used === undefined || used <= mostCoresUnder(ask.value)) return null;
    const message = `It averaged ${formatCores(used)} over ${CPU_WINDOW_MS / 1000} s.`;
    return { kind: "fails", cause: { code: "limit-passed", message } };
  },
};
