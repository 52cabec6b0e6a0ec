import { plural } from "../../contract";
import type { EvidenceSet } from "../evidence-set";
import type { Limit } from "../limit";
import { atMost, ceiling, cgroupCeiling, fileOrStats, procStatus, statsCeiling, ulimit } from "../readings";

/** The runtime's own threads join the cgroup on an exec, and are never refused. */
export const RUNTIME_THREADS = 16;

const ROW = "Max processes";

/** The ulimit on processes, which binds every user but the host's root. */
function userLimit(evidence: EvidenceSet): { count: number; text: string } | null {
  const { soft, hard } = ulimit(evidence, ROW);
  if (soft === null) return null;
  const uid = procStatus(evidence, "Uid")?.split(/\s/)[0];
  if (!uid || uid === "0") return null;
  const raised =
    hard === soft ? "" : ` It can raise that ${hard === null ? "at will" : `to ${hard.toLocaleString("en-US")}`}.`;
  const count = plural(soft, "process", "processes");
  return {
    count: soft,
    text: `A ulimit allows uid ${uid} ${count}, which it shares with all else that runs as that uid.${raised}`,
  };
}

export const pids: Limit<"pids"> = {
  controller: "pids",
  reads: { v1: ["pids.max"], v2: ["pids.max"], proc: ["limits", "status"], ulimits: [ROW] },
  effective: (evidence) =>
    fileOrStats(evidence, cgroupCeiling(evidence, "pids.max"), () => ceiling(statsCeiling(evidence, "pids"))),
  holds: atMost,
  means: (count) => `The kernel refuses new processes and threads past ${count.toLocaleString("en-US")}.`,
  permits: (evidence) => userLimit(evidence)?.text ?? "It may start processes until the host runs out.",

  review(evidence, ask, effective) {
    const ofUser = effective.kind === "value" ? userLimit(evidence) : null;
    if (ofUser && effective.kind === "value" && ofUser.count < effective.value)
      return { kind: "note", text: ofUser.text };
    // A count can pass a working limit, through execs or after the limit is lowered, so the kernel's word wins.
    if (!ask || effective.kind !== "unknown") return null;
    const count = evidence.number("behaviour/pids");
    if (count === undefined || count <= ask.value + RUNTIME_THREADS) return null;
    return { kind: "fails", cause: { code: "limit-passed", message: `It grew to ${count} processes and threads.` } };
  },
};
