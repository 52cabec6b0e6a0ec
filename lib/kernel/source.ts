import type { Evidence } from "../contract";
import type { Counters } from "./counters";

/** A slow exit can be unreadable for this long, and must change no verdict. */
export const EVIDENCE_LOST_MS = 15_000;

/** Evidence before it is given the time at which it was first seen. */
export type RawEvidence = Omit<Evidence, "at">;

/** A way to ask the kernel about one container. Null means that nothing can be trusted now, as during its exit. */
export interface KernelSource {
  readonly from: "host" | "inside";
  evidence: () => Promise<RawEvidence[] | null>;
  counters: () => Promise<Counters | null>;
  close: () => void;
  /** Whether a figure from this file would describe some cgroup other than the container's. */
  shares?: (file: string) => boolean;
}

/** One process of a container, as its host's own files show it. */
export interface HostKernel extends KernelSource {
  /** Whether the container's cgroups can be read. */
  readonly seesCgroups: boolean;
  /** False when the process is the runtime's, as under gVisor, and only its cgroup is the container's. */
  readonly seesProgram: boolean;
}

/** A file's content as evidence. Null content is a file that does not exist. */
export function kernelFile(key: string, path: string, content: string | null): RawEvidence {
  const found: RawEvidence = { key, source: "kernel", path, raw: content?.trimEnd() ?? "" };
  return content === null ? { ...found, missing: true } : found;
}
