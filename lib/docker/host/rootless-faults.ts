import { bootFix } from "./boot-fix";
import { configuredDelegation } from "./delegation";
import { fault, type Fault } from "./fault";
import { controllersAt } from "./kernel-support";
import { userCgroups, words, type CgroupController, type HostReading } from "./reading";
import { applyDelegationFix, delegateFix, userSessionFix } from "./systemd-fixes";

/** A rootless engine that has no way to make cgroups at all. */
export function driverFault(reading: HostReading): Fault | null {
  const { facts, files } = reading;
  if (!facts.rootless && facts.cgroupDriver !== "none") return null;
  const effect = "It accepts every resource limit, records it, and applies none.";
  if (facts.cgroupVersion === 1) {
    const remove = words(files["/proc/cmdline"]).find((word) => word.startsWith("systemd.unified_cgroup_hierarchy="));
    const mend = bootFix(reading, { remove, add: "systemd.unified_cgroup_hierarchy=1" });
    const summary = `Boot the host with cgroup v2, or use a system engine. ${mend.summary}`;
    const message = `A rootless engine has no cgroups on a cgroup v1 host. ${effect}`;
    return fault("no-cgroup-driver", message, { ...mend, summary });
  }
  if (facts.cgroupDriver === "none") {
    const message = `This rootless engine runs without systemd's cgroup driver, so it has no cgroups. ${effect}`;
    return fault("no-cgroup-driver", message, userSessionFix(reading));
  }
  if (facts.cgroupDriver === "systemd") return null;
  const message = "This rootless engine does not get its cgroups from systemd, so it may have none to set limits on.";
  return fault("no-user-session", message, userSessionFix(reading), "unknown");
}

/** The controllers that systemd has handed to the engine's user, or null where that cannot be read. */
export function delegatedControllers({ files, uid }: HostReading): string[] | null {
  return uid === null ? null : controllersAt(files, userCgroups(uid).at(-1) ?? "");
}

export function delegationFault(reading: HostReading, name: CgroupController): Fault | null {
  const { files, uid, account } = reading;
  const delegated = delegatedControllers(reading);
  if (uid === null || delegated === null) return null;
  if (delegated.includes(name)) {
    if (name !== "cpuset" || delegated.includes("cpu") || !account) return null;
    const message = "cpuset is delegated, but rootless Docker silently drops it unless cpu is delegated too.";
    return fault("cpuset-needs-cpu", message, delegationFault(reading, "cpu")?.fix ?? delegateFix(reading));
  }

  const file = configuredDelegation(files, uid).get(name);
  if (file) {
    const message = `${file} delegates the ${name} controller, but user@${uid}.service has not been restarted since.`;
    return fault("delegation-pending", message, applyDelegationFix(reading));
  }
  // Docker looks at the user's slice, one level above what is delegated, so there it can be wrong from the start.
  const inSlice = controllersAt(files, userCgroups(uid)[1] ?? "")?.includes(name);
  if (account?.supports[name] && !inSlice) {
    const message = `The ${name} controller is no longer delegated to user ${uid}, but the daemon still believes it is. It accepts the limit, records it, and does not apply it.`;
    return fault("delegation-removed", message, delegateFix(reading));
  }
  const message = `The kernel has the ${name} controller; systemd has not delegated it to user ${uid}.`;
  return fault("not-delegated", message, delegateFix(reading));
}
