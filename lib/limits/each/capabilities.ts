import { formatList, plural } from "../../contract";
import type { Limit } from "../limit";
import { procStatus, UNKNOWN, UNLIMITED, value } from "../readings";

/** In the order of their bits. */
const NAMES = `CHOWN DAC_OVERRIDE DAC_READ_SEARCH FOWNER FSETID KILL SETGID SETUID SETPCAP LINUX_IMMUTABLE
  NET_BIND_SERVICE NET_BROADCAST NET_ADMIN NET_RAW IPC_LOCK IPC_OWNER SYS_MODULE SYS_RAWIO SYS_CHROOT SYS_PTRACE SYS_PACCT
  SYS_ADMIN SYS_BOOT SYS_NICE SYS_RESOURCE SYS_TIME SYS_TTY_CONFIG MKNOD LEASE AUDIT_WRITE AUDIT_CONTROL SETFCAP
  MAC_OVERRIDE MAC_ADMIN SYSLOG WAKE_ALARM BLOCK_SUSPEND AUDIT_READ PERFMON BPF CHECKPOINT_RESTORE`.split(/\s+/);

const PODMAN_DEFAULTS =
  "CHOWN DAC_OVERRIDE FOWNER FSETID KILL SETGID SETUID SETPCAP NET_BIND_SERVICE SYS_CHROOT SETFCAP".split(" ");
const DOCKER_DEFAULTS = [...PODMAN_DEFAULTS, "NET_RAW", "MKNOD", "AUDIT_WRITE"];

export const plainCapability = (name: string): string => name.toUpperCase().replace(/^CAP_/, "");

export const capabilities: Limit<"capabilities"> = {
  flag: (kept) => ["--cap-drop ALL", ...kept.map((name) => `--cap-add ${name}`)].join(" "),
  settings: (kept) => ({ HostConfig: { CapDrop: ["ALL"], CapAdd: kept } }),
  perProcess: "needs-record",
  reads: { inspect: ["HostConfig.CapDrop", "HostConfig.CapAdd", "HostConfig.Privileged"], proc: ["status"] },

  recorded(evidence) {
    const dropped = evidence.inspect<string[]>("HostConfig.CapDrop");
    if (dropped === undefined) return UNKNOWN;
    const drop = (dropped ?? []).map(plainCapability);
    const add = (evidence.inspect<string[]>("HostConfig.CapAdd") ?? []).map(plainCapability);
    if (drop.length === 0 || (add.includes("ALL") && drop.includes("ALL"))) return UNLIMITED;
    if (add.includes("ALL")) return value(NAMES.filter((name) => !drop.includes(name)));
    const defaults = evidence.text("engine/product") === "podman" ? PODMAN_DEFAULTS : DOCKER_DEFAULTS;
    const kept = drop.includes("ALL") ? [] : defaults.filter((name) => !drop.includes(name));
    return value([...new Set([...kept, ...add])]);
  },

  effective(evidence) {
    // A non-root process has no effective capabilities, yet a setuid program wins back the bounding and inheritable sets.
    const masks = ["CapBnd", "CapInh", "CapPrm", "CapEff"].map((field) => procStatus(evidence, field) ?? "");
    if (!masks.every((mask) => /^[0-9a-f]{1,16}$/.test(mask))) return UNKNOWN;
    const mask = masks.reduce((union, hex) => union | BigInt(`0x${hex}`), 0n);
    const bits = Array.from({ length: 64 }, (_, bit) => bit).filter((bit) => (mask >> BigInt(bit)) & 1n);
    return value(bits.map((bit) => NAMES[bit] ?? `BIT_${bit}`));
  },

  holds: (asked, effective) => effective.every((name) => asked.map(plainCapability).includes(name)),

  means(kept) {
    if (kept.length === 0) return "It has none of root's powers, and can gain none.";
    const which = kept.length > 3 ? plural(kept.length, "capability", "capabilities") : formatList(kept);
    return `It keeps ${which} in its bounding set, which root or a setuid program can use.`;
  },

  permits: () => "It keeps the engine's default share of root's powers.",

  review(evidence, ask) {
    if (!ask || !evidence.inspect("HostConfig.Privileged")) return null;
    return { kind: "fails", cause: { code: "privileged", message: "--privileged gives every capability back." } };
  },
};
