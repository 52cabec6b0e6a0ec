import { fix } from "../../contract";
import { bootFix } from "./boot-fix";
import { fault, type Fault } from "./fault";
import { controllersAt, disablingArgument, kernelRow, lacksFeature, v1Mount } from "./kernel-support";
import { CGROUP_ROOT, v1Name, type CgroupController, type HostReading } from "./reading";
import { restartCommand, STOPS_CONTAINERS } from "./systemd-fixes";

const KERNEL_OPTIONS = {
  cpu: "CONFIG_CFS_BANDWIDTH",
  cpuset: "CONFIG_CPUSETS",
  io: "CONFIG_BLK_DEV_THROTTLING",
  memory: "CONFIG_MEMCG",
  pids: "CONFIG_CGROUP_PIDS",
};

/** What keeps a controller from every engine on the host: the kernel's build, its boot line, or its mounts. */
export function kernelFault(reading: HostReading, name: CgroupController): Fault | null {
  const { files, facts, uid } = reading;
  const row = kernelRow(files, name);
  const present =
    facts.cgroupVersion === 2 ? controllersAt(files, CGROUP_ROOT)?.includes(name) : v1Mount(files, name) !== null;
  if (present) {
    if (!lacksFeature(files, facts.cgroupVersion, uid, name)) return null;
    return absent(name, `This kernel has the ${name} controller, but was built without its limits`);
  }

  const argument = disablingArgument(files, name);
  if (argument || row?.enabled === false) {
    const enable = `cgroup_enable=${v1Name(name)}`;
    const mend = bootFix(reading, argument ? { remove: argument, addOnPi: enable } : { add: enable });
    const how = argument ? `${argument} on its boot line turns it off` : "it is off unless the boot line turns it on";
    return fault("disabled-at-boot", `The kernel has the ${name} controller, but ${how}.`, mend);
  }
  if (facts.cgroupVersion === 1 && row) return unmounted(reading, name);
  if (row?.onV1) {
    const mend = fix(`Unmount the ${v1Name(name)} hierarchy, which this lists, or boot with cgroup_no_v1=all.`, [
      "findmnt -t cgroup",
    ]);
    return fault("held-by-cgroup-v1", `A cgroup v1 mount holds the ${name} controller, so v2 cannot have it.`, mend);
  }
  // The real root cgroup has no cgroup.type.
  if (`${CGROUP_ROOT}/cgroup.type` in files) {
    const message = `The engine runs inside a container, which was not given the ${name} controller.`;
    return fault(
      "withheld-by-outer-host",
      message,
      fix("Delegate it to that container on the outer host. Inside it, this lists the controllers that it has.", [
        `cat ${CGROUP_ROOT}/cgroup.controllers`,
      ]),
    );
  }
  return absent(name, `This kernel was built without the ${name} controller`);
}

export const showOption = (option: string): string => `zgrep -hs ${option} /proc/config.gz "/boot/config-$(uname -r)"`;
const forEachDaemon = (command: string): string =>
  `for pid in $(pgrep -x dockerd); do ps -o pid=,args= "$pid"; ${command}; done`;

function absent(name: CgroupController, message: string): Fault {
  const option = KERNEL_OPTIONS[name];
  const mend = fix(
    `Use a kernel built with ${option}=y, or another host. No setting can add it. This shows what a kernel has.`,
    [showOption(option)],
  );
  return fault("absent-from-kernel", `${message} (${option}).`, mend);
}

function unmounted(reading: HostReading, name: CgroupController): Fault {
  // From inside a container only the daemon's mounts show, and the host may well have this one.
  if (reading.readFrom === "inside") return unmountedForDaemon(reading, name);
  const folder = `${CGROUP_ROOT}/${v1Name(name)}`;
  const mount = [
    `sudo mount -o remount,rw ${CGROUP_ROOT}`,
    `sudo mkdir -p ${folder}`,
    `sudo mount -t cgroup -o ${v1Name(name)} cgroup ${folder}`,
  ];
  const mend = fix("Mount it, then restart the engine.", [...mount, restartCommand(reading)], STOPS_CONTAINERS);
  return fault("not-mounted", `The kernel has the ${name} controller, but it is not mounted.`, mend);
}

export function unmountedForDaemon(reading: HostReading, name: CgroupController): Fault {
  const folder = v1Mount(reading.files, name) ?? `${CGROUP_ROOT}/${v1Name(name)}`;
  return fault(
    "not-mounted-for-daemon",
    `The kernel has the ${name} controller, but it is not mounted where this daemon can see it.`,
    fix(
      `Start the daemon where ${folder} is mounted: outside any container or mount namespace that hides it. This shows the cgroups that each daemon sees.`,
      [forEachDaemon(`sudo awk '/ - cgroup /{print $5}' "/proc/$pid/mountinfo"`)],
    ),
  );
}

/** Asked only once the memory controller is known to work. */
export function swapFault(reading: HostReading): Fault | null {
  const { files, facts, uid, account, readFrom } = reading;
  const lacking = lacksFeature(files, facts.cgroupVersion, uid, "swap");
  if (!lacking && account?.supports.swap !== false) return null;
  if (!lacking && readFrom !== "engine") {
    const mend = fix(
      "Run the daemon in a cgroup of its own that has the memory controller, as a systemd service is. This shows where each daemon runs.",
      [forEachDaemon('cat "/proc/$pid/cgroup"')],
    );
    return fault("engine-reports-missing", "The kernel counts swap, but the daemon did not find that out.", mend);
  }
  const off = files["/proc/cmdline"]?.match(/\bswapaccount=0\b/)?.[0];
  // Linux 6.1 dropped the switch: since then only a kernel without any swap lacks the accounting.
  const switchable = facts.kernelVersion.localeCompare("6.1", "en", { numeric: true }) < 0;
  const mend = switchable
    ? bootFix(reading, { remove: off, add: "swapaccount=1" })
    : fix("Keep the host without swap, or use a kernel built with CONFIG_SWAP=y. This shows what a kernel has.", [
        showOption("CONFIG_SWAP"),
      ]);
  const message = "The kernel does not count swap by cgroup, so a memory limit does not bound a container's swap.";
  return fault("no-swap-accounting", message, mend);
}
