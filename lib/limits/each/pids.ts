import type { Limit } from "../limit";
import { atMost, ceiling, cgroupCeiling, fileOrStats, recordedAmount, statsCeiling } from "../readings";

/** The runtime's own threads join the cgroup on an exec, and are never refused. */
const RUNTIME_THREADS = 16;

export const pids: Limit<"pids"> = {
  controller: "pids",
  flag: (count) => `--pids-limit ${count}`,
  settings: (count) => ({ HostConfig: { PidsLimit: count } }),
  refusal: /support PIDs limit|controller .pids. is not available|pids\.max/,
  reads: { inspect: ["HostConfig.PidsLimit"], v1: ["pids.max"], v2: ["pids.max"] },
  recorded: (evidence) => recordedAmount(evidence, "HostConfig.PidsLimit"),
  effective: (evidence) =>
    fileOrStats(evidence, cgroupCeiling(evidence, "pids.max"), () => ceiling(statsCeiling(evidence, "pids"))),
  holds: atMost,
  means: (count) => `The kernel refuses new processes and threads past ${count.toLocaleString("en-US")}.`,
  permits: () => "It may start processes until the host runs out.",

  review(evidence, ask, effective) {
    // A count can pass a working limit, through execs or after the limit is lowered, so the kernel's word wins.
    if (!ask || effective.kind !== "unknown") return null;
    const count = evidence.number("behaviour/pids");
    if (count === undefined || count <= ask.value + RUNTIME_THREADS) return null;
    return { kind: "fails", cause: { code: "limit-passed", message: `It grew to ${count} processes and threads.` } };
  },
};
