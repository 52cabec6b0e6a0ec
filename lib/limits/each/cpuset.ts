import type { Limit } from "../limit";
import { parseCpuList } from "../parse/cgroup";
import { UNKNOWN, UNLIMITED, value } from "../readings";

const cpusIn = (list: string): number[] =>
  (parseCpuList(list) ?? []).flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, i) => first + i));

export const cpuset: Limit<"cpuset"> = {
  controller: "cpuset",
  flag: (list) => `--cpuset-cpus ${list}`,
  settings: (list) => ({ HostConfig: { CpusetCpus: list } }),
  refusal: /cpuset|Requested CPUs are not available/i,
  reads: { inspect: ["HostConfig.CpusetCpus"], v1: ["cpuset.effective_cpus"], v2: ["cpuset.cpus.effective"] },

  recorded(evidence) {
    const list = evidence.inspect<string>("HostConfig.CpusetCpus");
    return list === undefined ? UNKNOWN : list ? value(list) : UNLIMITED;
  },

  effective(evidence) {
    const file = evidence.get("cgroup/cpuset.cpus.effective") ?? evidence.get("cgroup/cpuset.effective_cpus");
    if (file?.missing) return UNLIMITED;
    if (!file || !parseCpuList(file.raw)) return UNKNOWN;
    // A cgroup always lists its CPUs. All of them, when nobody asked, is no pinning.
    const everyCpu = cpusIn(file.raw).length === evidence.number("engine/cpus");
    return everyCpu && !evidence.inspect("HostConfig.CpusetCpus") ? UNLIMITED : value(file.raw);
  },

  holds(asked, effective) {
    const allowed = new Set(cpusIn(asked));
    return cpusIn(effective).every((cpu) => allowed.has(cpu));
  },

  means: (list) => `It runs only on CPUs ${list}.`,
  permits: () => "It may run on any CPU.",
};
