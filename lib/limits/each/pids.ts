import { plural } from "../../contract";
import type { Dossier } from "../dossier";
import type { Limit } from "../limit";
import { parseCeiling } from "../parse/cgroup";
import { atMost, ceiling, cgroupCeiling, fileOrStats, procStatus, recordedAmount, statsCeiling } from "../readings";

/** The runtime's own threads join the cgroup on an exec, and are never refused. */
export const RUNTIME_THREADS = 16;

/** The ulimit on processes, which binds every user but the host's root. */
function userLimit(evidence: Dossier): { count: number; text: string } | null {
  const limits = /^Max processes\s+(\S+)\s+(\S+)/m.exec(evidence.text("proc/limits") ?? "");
  const [soft, hard] = [parseCeiling(limits?.[1] ?? ""), parseCeiling(limits?.[2] ?? "")];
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
  flag: (count) => `--pids-limit ${count}`,
  settings: (count) => ({ HostConfig: { PidsLimit: count } }),
  refusal: /support PIDs limit|controller .pids. is not available|pids\.max/,
  reads: { inspect: ["HostConfig.PidsLimit"], v1: ["pids.max"], v2: ["pids.max"], proc: ["limits", "status"] },
  recorded: (evidence) => recordedAmount(evidence, "HostConfig.PidsLimit"),
  effective: (evidence) =>
    fileOrStats(evidence, cgroupCeiling(evidence, "pids.max"), () => ceiling(statsCeiling(evidence, "pids"))),
  holds: atMost,
  means: (count) => `The kernel refuses new processes and threads past ${count.toLocaleString("en-US")}.`,
  permits: (evidence) => userLimit(evidence)?.text ?? "It may start processes until the host runs out.",

  review(evidence, ask, effective) {
    const ulimit = effective.kind === "value" ? userLimit(evidence) : null;
    if (ulimit && effective.kind === "value" && ulimit.count < effective.value)
      return { kind: "note", text: ulimit.text };
    // A count can pass a working limit, through execs or after the limit is lowered, so the kernel's word wins.
    if (!ask || effective.kind !== "unknown") return null;
    const count = evidence.number("behaviour/pids");
    if (count === undefined || count <= ask.value + RUNTIME_THREADS) return null;
    return { kind: "fails", cause: { code: "limit-passed", message: `It grew to ${count} processes and threads.` } };
  },
};
