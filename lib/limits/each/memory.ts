import { fix, formatBytes, MIB, type Reading } from "../../contract";
import type { EvidenceSet } from "../evidence-set";
import type { Limit } from "../limit";
import { parseKeyed } from "../parse/cgroup";
import { atMost, ceiling, cgroupCeiling, fileOrStats, recordedMemory, statsCeiling, UNLIMITED } from "../readings";

/** Usage is counted in per-CPU batches, and the kernel lets a dying process overshoot. */
const mostBytesUnder = (limit: number): number => limit * 1.05 + 16 * MIB;

function fromStats(evidence: EvidenceSet): Reading<number> {
  const limit = statsCeiling(evidence, "memory");
  if (limit == null) return ceiling(limit);
  // Stats clamp the limit to the host's memory, so that figure means "none" unless more was asked for.
  const hostBytes = evidence.number("engine/memoryBytes") ?? Infinity;
  const asked = recordedMemory(evidence);
  return limit >= hostBytes && asked < hostBytes ? UNLIMITED : ceiling(limit);
}

const oomControl = (evidence: EvidenceSet, name: string): boolean =>
  parseKeyed(evidence.text("cgroup/memory.oom_control") ?? "", name) === 1;

const FROZEN = {
  kind: "note",
  text: "It is frozen there now.",
  cause: { code: "frozen", message: "It waits at its memory limit, with the OOM killer off, and does no work." },
  fix: fix("Raise its memory limit, or start it again without --oom-kill-disable."),
} as const;

export const memory: Limit<"memory"> = {
  controller: "memory",
  reads: { v1: ["memory.limit_in_bytes", "memory.oom_control"], v2: ["memory.max"] },

  effective(evidence) {
    const limit = cgroupCeiling(evidence, "memory.max") ?? cgroupCeiling(evidence, "memory.limit_in_bytes");
    return fileOrStats(evidence, limit, () => fromStats(evidence));
  },

  holds: atMost,
  means: (bytes, evidence) =>
    oomControl(evidence, "oom_kill_disable")
      ? `The kernel freezes it at ${formatBytes(bytes)}, since its OOM killer is off.`
      : `The kernel kills a process that takes it past ${formatBytes(bytes)}.`,

  permits(evidence) {
    const bytes = evidence.number("engine/memoryBytes");
    return `It may take all ${bytes ? `${formatBytes(bytes)} ` : ""}of the host's memory.`;
  },

  review(evidence, ask, effective) {
    const used = evidence.number("behaviour/memory");
    if (ask && used !== undefined && used > mostBytesUnder(ask.value)) {
      return { kind: "fails", cause: { code: "limit-passed", message: `It held ${formatBytes(used)}.` } };
    }
    if (effective.kind !== "value") return null;
    if (oomControl(evidence, "oom_kill_disable") && oomControl(evidence, "under_oom")) return FROZEN;
    const hostBytes = evidence.number("engine/memoryBytes") ?? Infinity;
    const text = `The host has only ${formatBytes(hostBytes)}, and would run out first.`;
    return effective.value >= hostBytes ? { kind: "note", text } : null;
  },
};
