import { formatBytes } from "../../contract";
import type { EvidenceSet } from "../evidence-set";
import type { Limit } from "../limit";
import { parseCeiling } from "../parse/cgroup";
import { ceiling, cgroupCeiling, value } from "../readings";

/** Cgroup v1 bounds memory and swap together, and rounds each to a page. */
const PAGE_BYTES = 65_536;

const hostHasNone = (evidence: EvidenceSet): boolean => evidence.number("host/swap") === 0;

function allowedByCgroup(evidence: EvidenceSet): number | null | undefined {
  const separate = cgroupCeiling(evidence, "memory.swap.max");
  if (separate !== undefined) return separate;
  const total = cgroupCeiling(evidence, "memory.memsw.limit_in_bytes");
  if (total == null || total === Infinity) return total;
  // Swap is what lies beyond its own memory limit, even where a parent allows less memory than that.
  const own = parseCeiling(evidence.text("cgroup/memory.limit_in_bytes") ?? "");
  const memory = own !== null && own <= total ? own : cgroupCeiling(evidence, "memory.limit_in_bytes");
  return memory == null ? null : Math.max(0, total - memory);
}

export const swap: Limit<"swap"> = {
  controller: "swap",
  reads: {
    v1: ["memory.limit_in_bytes", "memory.memsw.limit_in_bytes"],
    v2: ["memory.swap.max"],
  },

  effective: (evidence) => (hostHasNone(evidence) ? value(0) : ceiling(allowedByCgroup(evidence))),
  holds: (asked, effective) => effective < asked + PAGE_BYTES,
  means: (bytes) =>
    bytes === 0
      ? "It gets no swap beyond its memory limit."
      : `It gets ${formatBytes(bytes)} of swap beyond its memory limit.`,
  permits: () => "It may use all of the host's swap.",

  review(evidence) {
    if (!hostHasNone(evidence)) return null;
    const allowed = allowedByCgroup(evidence);
    const withSwap = allowed
      ? ` If it had, this could use ${allowed === Infinity ? "all" : formatBytes(allowed)} of it.`
      : "";
    return { kind: "holds", text: `The host has no swap.${withSwap}` };
  },
};
