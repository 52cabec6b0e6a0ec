import { formatList } from "../../contract";
import type { Dossier } from "../dossier";
import { isSystemPath, plainPath, socketAt, USUAL_SOCKETS } from "../host-paths";
import type { Limit } from "../limit";
import { isWithin, recordedMounts, visibleMounts } from "../mounts";
import { parseBinds, type Bind } from "../parse/binds";
import { USUAL_DEVICE } from "../parse/mountinfo";
import { underGvisor, UNKNOWN, UNLIMITED, value } from "../readings";
import { capabilities, plainCapability } from "./capabilities";

/** One way into the host, as words that follow "Has". With a `total` one, a container can undo its own limits. */
interface Access {
  text: string;
  total?: boolean;
}

const NAMESPACES = {
  pid: { field: "HostConfig.PidMode", text: "the host's processes" },
  ipc: { field: "HostConfig.IpcMode", text: "the host's IPC namespace" },
  net: { field: "HostConfig.NetworkMode", text: "the host's network" },
};
/** These mount the host's cgroups, load kernel code and write to hardware. */
const HOST_CAPABILITIES = ["SYS_ADMIN", "SYS_MODULE", "SYS_RAWIO"];
/** What every runtime allows: making a node, null and its kin, terminals, and tun. */
const USUAL_DEVICE_RULE = /^[bc] \S+ m$|^c (1:[35789]|5:[012]|136:\*|10:200) /;
const MOST_NAMED = 4;

function throughBinds(binds: Pick<Bind, "hostPath" | "readOnly">[], evidence: Dossier): Access[] {
  if (binds.length === 0) return [];
  const sockets = evidence.text("host/sockets")?.split("\n") ?? USUAL_SOCKETS;
  return binds.flatMap(({ hostPath, readOnly }): Access[] => {
    const path = plainPath(hostPath);
    const socket = socketAt(path, sockets);
    const folder = isSystemPath(path, !readOnly);
    return [...(socket ? [{ text: socket, total: true }] : []), ...(folder ? [{ text: `the host's ${path}` }] : [])];
  });
}

const throughCapabilities = (kept: string[]): Access[] =>
  HOST_CAPABILITIES.filter((name) => kept.includes(name)).map((name) => ({ text: `the capability ${name}` }));

function inRecord(evidence: Dossier): Access[] {
  const list = <T>(field: string): T[] => evidence.inspect<T[]>(`HostConfig.${field}`) ?? [];
  const binds = recordedMounts(evidence).flatMap(({ Source, RW }) =>
    Source ? { hostPath: Source, readOnly: !RW } : [],
  );
  const added = list<string>("CapAdd").map(plainCapability);
  const dropped = list<string>("CapDrop").map(plainCapability);
  return [
    ...(evidence.inspect("HostConfig.Privileged") ? [{ text: "--privileged", total: true }] : []),
    ...throughBinds(binds, evidence),
    ...Object.values(NAMESPACES).filter(({ field }) => evidence.inspect(field) === "host"),
    ...list<{ PathOnHost: string }>("Devices").map(({ PathOnHost }) => ({ text: `the device ${PathOnHost}` })),
    ...(list("DeviceRequests").length > 0 ? [{ text: "the host's GPUs or other devices" }] : []),
    ...list<string>("DeviceCgroupRules").map((rule) => ({ text: `the devices ${rule}` })),
    ...throughCapabilities(added.includes("ALL") ? HOST_CAPABILITIES.filter((name) => !dropped.includes(name)) : added),
  ];
}

/** The host's /proc, /sys and /dev show by their type, even where the host's own table of mounts cannot be read. */
function kernelViews(evidence: Dossier): Access[] {
  // gVisor's views are of its own kernel.
  return [...(underGvisor(evidence) ? [] : visibleMounts(evidence).values())].flatMap(
    ({ type, path, root, readOnly }): Access | [] => {
      if (type.startsWith("cgroup") && !readOnly) return { text: "a writable /sys/fs/cgroup", total: true };
      if (type === "devtmpfs")
        return USUAL_DEVICE.test(root) ? [] : { text: `the host's /dev${root.replace(/\/$/, "")}` };
      if (type === "sysfs" && !readOnly) return { text: "a writable /sys" };
      const home = type === "proc" ? "/proc" : type === "sysfs" ? "/sys" : null;
      if (home) return isWithin(path, home) ? [] : { text: `the host's ${home}${root.replace(/\/$/, "")}` };
      const socket = socketAt(root, []);
      return socket ? { text: socket, total: true } : [];
    },
  );
}

function inKernel(evidence: Dossier): Access[] {
  const shared = evidence.text("proc/namespaces")?.split("\n") ?? [];
  const kept = capabilities.effective(evidence);
  const rules = evidence.text("cgroup/devices.list")?.split("\n") ?? [];
  const named = evidence.inspect<unknown[]>("HostConfig.Devices")?.length;
  return [
    ...throughBinds(parseBinds(evidence.text("proc/binds") ?? ""), evidence),
    ...kernelViews(evidence),
    ...Object.entries(NAMESPACES).flatMap(([name, access]) => (shared.includes(`${name} host`) ? access : [])),
    ...(named ? [] : rules.filter((rule) => /^[abc] /.test(rule) && !USUAL_DEVICE_RULE.test(rule))).map((rule) => ({
      text: `the devices ${rule}`,
    })),
    ...throughCapabilities(kept.kind === "value" && !underGvisor(evidence) ? kept.value : []),
  ];
}

/** A namespace that is joined may be the host's at second hand, which only the kernel can tell. */
const joinsUnread = (evidence: Dossier): boolean =>
  evidence.text("proc/namespaces") === undefined &&
  Object.values(NAMESPACES).some(({ field }) => /^(container|ns):/.test(evidence.inspect<string>(field) ?? ""));

export const hostAccess: Limit<"hostAccess"> = {
  flag: () => "no socket, system folder, device or namespace of the host",
  settings: () => ({}),
  givenByDefault: true,
  addedIn: 2,
  reads: {
    inspect: [
      "Mounts",
      ...Object.values(NAMESPACES).map(({ field }) => field),
      ...["Privileged", "Devices", "DeviceRequests", "DeviceCgroupRules"].map((field) => `HostConfig.${field}`),
    ],
    v1: ["devices.list"],
    proc: ["mountinfo"],
  },

  recorded(evidence) {
    if (evidence.inspect("Mounts") === undefined) return UNKNOWN;
    return inRecord(evidence).length > 0 ? UNLIMITED : value("none");
  },

  effective(evidence) {
    if (!visibleMounts(evidence).has("/")) return UNKNOWN;
    if (inRecord(evidence).length + inKernel(evidence).length > 0) return UNLIMITED;
    return joinsUnread(evidence) ? UNKNOWN : value("none");
  },

  holds: () => true,
  means: () => "It has no socket, system folder, device or namespace of its host.",

  permits(evidence) {
    const found = [...inRecord(evidence), ...inKernel(evidence)];
    // --privileged brings devices, capabilities and writable kernel files along, which would only repeat it.
    const worth = evidence.inspect("HostConfig.Privileged") ? inRecord(evidence) : found;
    const names = [...new Set([...worth.filter(({ total }) => total), ...worth].map(({ text }) => text))];
    const more = names.length > MOST_NAMED ? [`${names.length - MOST_NAMED} more`] : [];
    const list = formatList([...names.slice(0, MOST_NAMED), ...more]);
    if (!list) return "What it reaches of its host is not known.";
    return `Has ${list}${found.some(({ total }) => total) ? ": it can lift any limit here" : ""}.`;
  },

  review: (evidence, _ask, effective) =>
    effective.kind === "value" && evidence.text("proc/namespaces") === undefined
      ? { kind: "note", text: "Its mounts were read from the kernel, and its namespaces from the engine's record." }
      : null,
};
