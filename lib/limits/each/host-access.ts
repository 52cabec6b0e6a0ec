import { formatList } from "../../contract";
import type { Namespace } from "../binding";
import type { EvidenceSet } from "../evidence-set";
import { isSystemPath, plainPath, socketAt, USUAL_SOCKETS } from "../host-paths";
import type { Limit } from "../limit";
import { isWithin, visibleMounts } from "../mounts";
import { parseBinds, type Bind } from "../parse/binds";
import { USUAL_DEVICE } from "../parse/mountinfo";
import { underGvisor, UNKNOWN, UNLIMITED, value } from "../readings";
import { capabilities } from "./capabilities";

/** One way into the host, as words that follow "Has". With a `total` one, a container can undo its own limits. */
interface Access {
  text: string;
  total?: boolean;
}

const NAMESPACES: { kind: Namespace; text: string }[] = [
  { kind: "pid", text: "the host's processes" },
  { kind: "ipc", text: "the host's IPC namespace" },
  { kind: "net", text: "the host's network" },
];
/** These mount the host's cgroups, load kernel code and write to hardware. */
const HOST_CAPABILITIES = ["SYS_ADMIN", "SYS_MODULE", "SYS_RAWIO"];
/** What every runtime allows: making a node, null and its kin, terminals, and tun. */
const USUAL_DEVICE_RULE = /^[bc] \S+ m$|^c (1:[35789]|5:[012]|136:\*|10:200) /;
const MOST_NAMED = 4;

function throughBinds(binds: Pick<Bind, "hostPath" | "readOnly">[], evidence: EvidenceSet): Access[] {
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

/** The ways into the host that the container's record asks for. */
export function recordedAccess(evidence: EvidenceSet): Access[] {
  const { record } = evidence;
  const binds = record.mounts().flatMap(({ hostPath, readOnly }) => (hostPath ? { hostPath, readOnly } : []));
  return [
    ...(record.privileged() ? [{ text: "--privileged", total: true }] : []),
    ...throughBinds(binds, evidence),
    ...NAMESPACES.filter(({ kind }) => record.namespace(kind) === "host"),
    ...record.devices().map((path) => ({ text: `the device ${path}` })),
    ...record.otherDevices().map((text) => ({ text })),
    ...throughCapabilities(record.addedCapabilities(HOST_CAPABILITIES)),
  ];
}

/** The host's /proc, /sys and /dev show by their type, even where the host's own table of mounts cannot be read. */
function kernelViews(evidence: EvidenceSet): Access[] {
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

function inKernel(evidence: EvidenceSet): Access[] {
  const shared = evidence.text("proc/namespaces")?.split("\n") ?? [];
  const kept = capabilities.effective(evidence);
  const rules = evidence.text("cgroup/devices.list")?.split("\n") ?? [];
  const named = evidence.record.devices().length;
  return [
    ...throughBinds(parseBinds(evidence.text("proc/binds") ?? ""), evidence),
    ...kernelViews(evidence),
    ...NAMESPACES.filter(({ kind }) => shared.includes(`${kind} host`)),
    ...(named ? [] : rules.filter((rule) => /^[abc] /.test(rule) && !USUAL_DEVICE_RULE.test(rule))).map((rule) => ({
      text: `the devices ${rule}`,
    })),
    ...throughCapabilities(kept.kind === "value" && !underGvisor(evidence) ? kept.value : []),
  ];
}

/** A namespace that is joined may be the host's at second hand, which only the kernel can tell. */
const joinsUnread = (evidence: EvidenceSet): boolean =>
  evidence.text("proc/namespaces") === undefined &&
  NAMESPACES.some(({ kind }) => evidence.record.namespace(kind) === "another's");

export const hostAccess: Limit<"hostAccess"> = {
  givenByDefault: true,
  addedIn: 2,
  reads: { v1: ["devices.list"], proc: ["mountinfo"] },

  effective(evidence) {
    if (!visibleMounts(evidence).has("/")) return UNKNOWN;
    if (recordedAccess(evidence).length + inKernel(evidence).length > 0) return UNLIMITED;
    return joinsUnread(evidence) ? UNKNOWN : value("none");
  },

  holds: () => true,
  means: () => "It has no socket, system folder, device or namespace of its host.",

  permits(evidence) {
    const found = [...recordedAccess(evidence), ...inKernel(evidence)];
    // --privileged brings devices, capabilities and writable kernel files along, which would only repeat it.
    const worth = evidence.record.privileged() ? recordedAccess(evidence) : found;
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
