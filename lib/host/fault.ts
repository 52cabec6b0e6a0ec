import type { Cause, Controller, Fix } from "../contract";

/** Every cause that a diagnosis gives. Programs match on these, and docs/hosts.md has a section for each. */
export const HOST_CAUSES = [
  "not-delegated",
  "delegation-pending",
  "daemon-not-restarted",
  "delegation-removed",
  "cpuset-needs-cpu",
  "no-cgroup-driver",
  "no-user-session",
  "disabled-at-boot",
  "absent-from-kernel",
  "not-mounted",
  "not-mounted-for-daemon",
  "held-by-cgroup-v1",
  "withheld-by-outer-host",
  "no-swap-accounting",
  "seccomp-off-by-default",
  "seccomp-unsupported",
  "engine-reports-missing",
  "host-not-readable",
] as const;

export interface Fault {
  status: Exclude<Controller["status"], "available">;
  cause: Cause;
  fix: Fix;
}

export function fault(
  code: (typeof HOST_CAUSES)[number],
  message: string,
  fix: Fix,
  status: Fault["status"] = "missing",
): Fault {
  return { status, cause: { code, message }, fix };
}
