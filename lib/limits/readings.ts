import type { Reading } from "../contract";
import type { Dossier } from "./dossier";
import { parseCeiling } from "./parse/cgroup";
import { statusField } from "./parse/status";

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

/** A field of the record in which zero, a negative number and null all mean "no limit". */
export function recordedAmount(evidence: Dossier, field: string): Reading<number> {
  const amount = evidence.inspect<number>(field);
  return amount === undefined ? UNKNOWN : amount !== null && amount > 0 ? value(amount) : UNLIMITED;
}

export function atMost(asked: number, effective: number): boolean {
  return effective <= asked;
}

/**
 * The tightest ceiling that a cgroup file sets, in the container's cgroup or above it. Undefined when the
 * file was not read, null when it made no sense. A file that does not exist sets no ceiling.
 */
export function cgroupCeiling(
  evidence: Dossier,
  file: string,
  parse: (raw: string, level: string) => number | null = parseCeiling,
): number | null | undefined {
  const own = evidence.get(`cgroup/${file}`);
  if (!own) return undefined;
  const ownCeiling = own.missing ? Infinity : parse(own.raw, "cgroup/");
  const above = evidence.levelsAbove(file).map((level) => parse(evidence.text(level + file) ?? "", level) ?? Infinity);
  return ownCeiling === null ? null : Math.min(ownCeiling, ...above);
}

/** A limit as Docker's stats report it, which is the kernel's value. The monitor supplies no other engine's. */
export function statsCeiling(evidence: Dossier, limit: "memory" | "pids"): number | null | undefined {
  const raw = evidence.text(`stats/${limit}`);
  return raw === undefined ? undefined : parseCeiling(raw);
}

/**
 * A cgroup file's reading, or that of stats where there is none. What a container's own shell said may be old or made
 * up, so it never counts against a looser value that the daemon reads from the kernel now.
 */
export function fileOrStats(
  evidence: Dossier,
  amount: number | null | undefined,
  stats: () => Reading<number>,
): Reading<number> {
  if (amount === undefined) return stats();
  if (amount === null || !evidence.cited.some((item) => item.inside)) return ceiling(amount);
  const now = stats();
  return now.kind === "unlimited" || (now.kind === "value" && now.value > amount) ? now : ceiling(amount);
}

export function procStatus(evidence: Dossier, field: string): string | null {
  return statusField(evidence.text("proc/status") ?? "", field);
}

/** The value of one `--security-opt`, "true" when it stands bare, or undefined. The last one wins. */
export function securityOption(evidence: Dossier, name: string): string | undefined {
  const options = evidence.inspect<string[]>("HostConfig.SecurityOpt") ?? [];
  const option = options.findLast(
    (entry) => entry === name || entry.startsWith(`${name}=`) || entry.startsWith(`${name}:`),
  );
  return option === name ? "true" : option?.slice(name.length + 1);
}

export function underGvisor(evidence: Dossier): boolean {
  return /runsc|gvisor/i.test(evidence.inspect<string>("HostConfig.Runtime") ?? "");
}
