import type { RawEvidence } from "../../kernel/source";
import { statusField } from "../../limits/parse/status";
import { withProbe, type ProbeTarget } from "./probe";

/** An older Docker does not say that it sets no-new-privileges by default, so this asks the kernel, in a container. */
export async function probeDefaults(target: ProbeTarget): Promise<RawEvidence[]> {
  const status = await withProbe(target, false, (read) => read("/proc/self/status")).catch(() => null);
  const bit = statusField(status ?? "", "NoNewPrivs");
  const path = "NoNewPrivs of a container that asks for nothing";
  return bit === null ? [] : [{ key: "probe/noNewPrivileges", source: "kernel", path, raw: String(bit === "1") }];
}
