import {
  controllerNameSchema,
  fix,
  KIB,
  type Controller,
  type ControllerName,
  type Host,
  machineOf,
} from "../../contract";
import { chainOf } from "./chain";
import { fault, type Fault } from "./fault";
import { kernelFault, showOption, swapFault, unmountedForDaemon } from "./kernel-faults";
import { words, type CgroupController, type HostFiles, type HostReading } from "./reading";
import { delegatedControllers, delegationFault, driverFault } from "./rootless-faults";
import { delegateFix, restartFix } from "./systemd-fixes";

/** Docker's words when it meets a limit that it cannot set. They blame the kernel whatever the cause. */
const DOCKER_SAYS = {
  cpu: "NanoCPUs can not be set, as your kernel does not support CPU CFS scheduler or the cgroup is not mounted",
  cpuset: "Your kernel does not support cpuset or the cgroup is not mounted. Cpuset discarded.",
  io: "Your kernel does not support BPS Block I/O write limit or the cgroup is not mounted. Block I/O BPS write limit discarded.",
  memory: "Your kernel does not support memory limit capabilities or the cgroup is not mounted. Limitation discarded.",
  pids: "Your kernel does not support PIDs limit capabilities or the cgroup is not mounted. PIDs limit discarded.",
  swap: "Your kernel does not support swap limit capabilities or the cgroup is not mounted. Memory limited without swap.",
};

/** What a host can enforce and, where it cannot, why and how to mend it. A pure function of what was read. */
export function diagnose(reading: HostReading, checkedAt: string): Host {
  const chain = chainOf(reading);
  const controllers = controllerNameSchema.options.map((name): Controller => {
    const found = faultOf(reading, name);
    const base = { name, limits: [name] };
    if (!found) return { ...base, status: "available", lostAt: null, engineSays: null, cause: null, fix: null };
    const carrier = name === "swap" ? "memory" : name;
    const lost = name === "seccomp" ? undefined : chain.find((level) => level.controllers?.includes(carrier) === false);
    return { ...base, ...found, lostAt: lost?.name ?? null, engineSays: engineSays(reading, name) };
  });
  const { facts, readFrom, files } = reading;
  const swapKib = /SwapTotal:\s*(\d+)/.exec(files["/proc/meminfo"] ?? "")?.[1];
  const swapBytes = swapKib === undefined ? null : Number(swapKib) * KIB;
  const disks = disksOf(files);
  return { name: facts.hostName, ...machineOf(facts), readFrom, checkedAt, chain, controllers, swapBytes, disks };
}

function faultOf(reading: HostReading, name: ControllerName): Fault | null {
  if (name === "seccomp") return seccompFault(reading);
  if (name === "swap") return cgroupFault(reading, "memory") ?? swapFault(reading);
  return cgroupFault(reading, name);
}

/** The outermost fault, since mending an inner one first would change nothing. */
function cgroupFault(reading: HostReading, name: CgroupController): Fault | null {
  const { facts, account, readFrom } = reading;
  const outer = driverFault(reading) ?? (readFrom === "engine" ? null : kernelFault(reading, name));
  if (outer) return outer;
  if (readFrom === "engine" || (facts.rootless && !delegatedControllers(reading))) return reportedFault(reading, name);

  const undelegated = delegationFault(reading, name);
  if (undelegated || !account || account.supports[name]) return undelegated;
  if (facts.cgroupVersion === 1) return unmountedForDaemon(reading, name);
  const state = facts.rootless ? "delegated" : "there";
  const message = `The ${name} controller is ${state} now, but the daemon started without it and only looks once.`;
  return fault("daemon-not-restarted", message, restartFix(reading), "restart-needed");
}

/** With no kernel file to go by, there is only the engine's own account. */
function reportedFault(reading: HostReading, name: CgroupController): Fault | null {
  const { account, facts } = reading;
  const look = fix(
    "Pull any small image, so that limitproof can read the host from inside a container, and check again.",
    [`${facts.product} pull busybox`],
  );
  if (!account) {
    const message = "The host's cgroup files could not be read, and the engine gives no usable account of them.";
    return fault("host-not-readable", message, look, "unknown");
  }
  if (account.supports[name]) return null;
  if (!facts.rootless)
    return fault("engine-reports-missing", `The engine says that it has no ${name} controller.`, look);
  const message = `This rootless engine has no ${name} controller. Most likely systemd has not delegated it; the host's files could not be read to confirm that.`;
  return fault("not-delegated", message, delegateFix(reading));
}

function seccompFault({ facts }: HostReading): Fault | null {
  if (facts.seccomp === "filtered") return null;
  if (facts.seccomp === "unsupported") {
    const mend = fix("Use a kernel built with CONFIG_SECCOMP_FILTER=y, and an engine built with seccomp.", [
      showOption("CONFIG_SECCOMP_FILTER"),
    ]);
    return fault("seccomp-unsupported", "This engine cannot filter system calls.", mend);
  }
  // Docker Desktop can have this default with no such key in its settings, so there is nothing to remove.
  const step = facts.operatingSystem.includes("Docker Desktop")
    ? 'In Settings, Docker Engine, set "seccomp-profile": "builtin"'
    : facts.product === "podman"
      ? "Remove seccomp_profile from containers.conf"
      : 'Remove "seccomp-profile" from daemon.json or from the flags of dockerd';
  const message = "The engine's default is seccomp=unconfined: a container that does not ask for a filter gets none.";
  return fault(
    "seccomp-off-by-default",
    message,
    fix(`${step}, and restart the engine. This shows the setting in force.`, [
      `${facts.product} info | grep -i -A 1 seccomp`,
    ]),
  );
}

/** Null where the engine says nothing: it believes in the controller, or has no cgroups to check. */
function engineSays({ account, facts }: HostReading, name: ControllerName): string | null {
  if (name === "seccomp" || facts.cgroupDriver === "none" || account?.supports[name] !== false) return null;
  return DOCKER_SAYS[name];
}

function disksOf(files: HostFiles): string[] {
  const sized = new Set(files["/proc/partitions"]?.split("\n").map((line) => words(line)[3]));
  const disks = words(files["/sys/block/"]).filter(
    (name) => sized.has(name) && !/^(loop|z?ram|sr|fd|nbd)\d/.test(name),
  );
  return disks.sort().map((name) => `/dev/${name}`);
}
