import type { Reading } from "../contract";
import type { EvidenceSet } from "./evidence-set";
import { parseCeiling } from "./parse/cgroup";
import { statusField } from "./parse/status";
import { runtimeKind } from "./runtime";

export const UNKNOWN = { kind: "unknown" } as const;
export const UNLIMITED = { kind: "unlimited" } as const;

export function value<T>(content: T): Reading<T> {
  return { kind: "value", value: content };
}

/** Null and undefined are unknown; Infinity is unlimited. */
export function ceiling(amount: number | null | undefined): Reading<number> {
  return amount == null ? UNKNOWN : amount === Infinity ? UNLIMITED : value(amount);
}

export function toggled(on: boolean | null | undefined): Reading<true> {
  return on == null ? UNKNOWN : on ? value(true) : UNLIMITED;
}

/** The memory limit that the record asks for, or 0. */
export function recordedMemory(evidence: EvidenceSet): number {
  const reading = evidence.record.limit("memory");
  return reading.kind === "value" ? reading.value : 0;
}

export function atMost(asked: number, effective: number): boolean {
  return effective <= asked;
}

/**
 * The tightest ceiling that a cgroup file sets, in the container's cgroup or above it. Undefined when the
 * file was not read, null when it made no sense. A file that does not exist sets no ceiling.
 */
export function cgroupCeiling(
  evidence: EvidenceSet,
  file: string,
  parse: (raw: string, level: string) => number | null = parseCeiling,
): number | null | undefined {
  const own = evidence.get(`cgroup/${file}`);
  if (!own) return undefined;
  const ownCeiling = own.missing ? Infinity : parse(own.raw, "cgroup/");
  const above = evidence.levelsAbove(file).map((level) => parse(evidence.text(level + file) ?? "", level) ?? Infinity);
  return ownCeiling === null ? null : Math.min(ownCeiling, ...above);
}

/** A limit as the engine's stats report it. An engine supplies this only where it is the kernel's value. */
export function statsCeiling(evidence: EvidenceSet, limit: "memory" | "pids"): number | null | undefined {
  const raw = evidence.text(`stats/${limit}`);
  return raw === undefined ? undefined : parseCeiling(raw);
}

/**
 * A cgroup file's reading, or that of stats where there is none. What a container's own shell said may be old or made
 * up, so it never counts against a looser value that the daemon reads from the kernel now.
 */
export function fileOrStats(
  evidence: EvidenceSet,
  amount: number | null | undefined,
  stats: () => Reading<number>,
): Reading<number> {
  if (amount === undefined) return stats();
  if (amount === null || !evidence.cited.some((item) => item.inside)) return ceiling(amount);
  const now = stats();
  return now.kind === "unlimited" || (now.kind === "value" && now.value > amount) ? now : ceiling(amount);
}

export function procStatus(evidence: EvidenceSet, field: string): string | null {
  return statusField(evidence.text("proc/status") ?? "", field);
}

/** One row of /proc/PID/limits, such as "Max open files". Null where it makes no sense or was not read. */
export function ulimit(evidence: EvidenceSet, row: string): { soft: number | null; hard: number | null } {
  const [, soft = "", hard = ""] =
    new RegExp(`^${row}\\s+(\\S+)\\s+(\\S+)`, "m").exec(evidence.text("proc/limits") ?? "") ?? [];
  return { soft: parseCeiling(soft), hard: parseCeiling(hard) };
}

export function underGvisor(evidence: EvidenceSet): boolean {
  return runtimeKind(evidence.record.runtime()) === "gvisor";
}
