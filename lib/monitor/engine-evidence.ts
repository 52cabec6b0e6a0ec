import type { ContainerRecord } from "../engine/engine";
import type { Found } from "../kernel/source";
import { READS } from "../limits/registry";
import type { Session } from "./session";

export function recordEvidence(record: ContainerRecord): Found[] {
  return READS.inspect.map((path) => {
    const field = path
      .split(".")
      .reduce<unknown>((parent, name) => (parent as Record<string, unknown> | null)?.[name], record);
    return { key: `inspect/${path}`, source: "inspect", path, raw: JSON.stringify(field ?? null) };
  });
}

export function engineEvidence({ facts }: Session): Found[] {
  const fields = ["product", "cgroupDriver", "seccomp", "cpus", "memoryBytes"] as const;
  return fields.map((field) => ({
    key: `engine/${field}`,
    source: "engine",
    path: `info: ${field}`,
    raw: String(facts[field]),
  }));
}

export function hostEvidence({ host }: Session): Found[] {
  const found: Found[] = [
    { key: "host/swap", source: "kernel", path: "/proc/swaps (total bytes)", raw: String(host.swapBytes ?? "") },
    { key: "host/disks", source: "kernel", path: "/sys/block (disks)", raw: host.disks.join(" ") },
  ];
  return found.filter(({ raw }) => raw !== "");
}
