import type { Dossier } from "../dossier";
import type { Limit } from "../limit";
import { procStatus, securityOption, toggled, underGvisor, UNKNOWN } from "../readings";

interface Profile {
  defaultAction?: unknown;
  syscalls?: ({ action?: unknown } | null)[] | null;
}

/** Docker records a custom profile whole. The kernel reports a filter even for one that lets every call through. */
function allowsEverything(profile: string): boolean {
  try {
    const { defaultAction, syscalls } = JSON.parse(profile) as Profile;
    // Docker installs no filter at all for an empty profile.
    const actions = [defaultAction || "SCMP_ACT_ALLOW", ...(syscalls ?? []).map((rule) => rule?.action)];
    return actions.every((action) => action === "SCMP_ACT_ALLOW" || action === "SCMP_ACT_LOG");
  } catch {
    // "builtin", or a path on Podman.
    return false;
  }
}

/** The engine's info names seccomp even when its default is unconfined, so only the profile tells. */
function engineFilters(evidence: Dossier): boolean {
  const profile = securityOption(evidence, "seccomp");
  if (profile) return profile !== "unconfined" && !allowsEverything(profile);
  return !evidence.inspect("HostConfig.Privileged") && evidence.text("engine/seccomp") === "filtered";
}

export const seccomp: Limit<"seccomp"> = {
  controller: "seccomp",
  flag: () => "--security-opt seccomp=builtin",
  settings: (_on, { engine }) =>
    engine.seccomp === "unconfined" ? { HostConfig: { SecurityOpt: ["seccomp=builtin"] } } : {},
  perProcess: true,
  refusal: /seccomp/i,
  reads: { inspect: ["HostConfig.SecurityOpt", "HostConfig.Privileged", "HostConfig.Runtime"], proc: ["status"] },
  recorded: (evidence) =>
    evidence.inspect("HostConfig.SecurityOpt") === undefined ? UNKNOWN : toggled(engineFilters(evidence)),

  effective(evidence) {
    const mode = procStatus(evidence, "Seccomp");
    // A filter that the engine did not install was inherited or self-imposed, and says nothing of what it blocks.
    return toggled(mode === null ? null : mode === "2" && engineFilters(evidence));
  },

  holds: () => true,
  means: () => "The kernel filters its system calls.",
  permits: () => "No filter is in force: it may make any system call.",

  review: (evidence) =>
    underGvisor(evidence)
      ? { kind: "not-applicable", text: "gVisor answers system calls itself, so they do not reach the host's kernel." }
      : null,
};
