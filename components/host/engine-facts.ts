import { formatBytes, plural, type EngineFacts } from "@/lib/contract";
import { productName } from "@/lib/present/describe-engine";

/** An engine's facts in words, for `Facts`. */
export function engineFacts(facts: EngineFacts): Record<string, string> {
  return {
    Engine: `${productName(facts)}, API ${facts.apiVersion}`,
    "Runs as": facts.rootless ? "A user (rootless)" : "Root",
    Cgroups: `v${facts.cgroupVersion}, driver ${facts.cgroupDriver}`,
    Host: facts.hostName,
    System: facts.operatingSystem,
    Kernel: facts.kernelVersion,
    Capacity: `${plural(facts.cpus, "core")}, ${formatBytes(facts.memoryBytes)}`,
  };
}
