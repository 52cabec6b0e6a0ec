import type { Evidence } from "../contract";
import type { Counters } from "./counters";

/** Evidence before it is given the time at which it was first seen. */
export type Found = Omit<Evidence, "at">;

/** A way to ask the kernel about one container. Null means that nothing can be trusted now, as during its exit. */
export interface KernelSource {
  readonly from: "host" | "inside";
  evidence: () => Promise<Found[] | null>;
  counters: () => Promise<Counters | null>;
  close: () => void;
}

/** A file's content as evidence. Null content is a file that does not exist. */
export function kernelFile(key: string, path: string, content: string | null): Found {
  const found: Found = { key, source: "kernel", path, raw: content?.trimEnd() ?? "" };
  return content === null ? { ...found, missing: true } : found;
}
