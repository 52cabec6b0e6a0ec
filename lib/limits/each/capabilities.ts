import { formatList, plural } from "../../contract";
import type { Limit } from "../limit";
import { procStatus, UNKNOWN, value } from "../readings";

/** In the order of their bits. */
export const CAPABILITY_NAMES =
  `CHOWN DAC_OVERRIDE DAC_READ_SEARCH FOWNER FSETID KILL SETGID SETUID SETPCAP LINUX_IMMUTABLE
  NET_BIND_SERVICE NET_BROADCAST NET_ADMIN NET_RAW IPC_LOCK IPC_OWNER SYS_MODULE SYS_RAWIO SYS_CHROOT SYS_PTRACE SYS_PACCT
  SYS_ADMIN SYS_BOOT SYS_NICE SYS_RESOURCE SYS_TIME SYS_TTY_CONFIG MKNOD LEASE AUDIT_WRITE AUDIT_CONTROL SETFCAP
  MAC_OVERRIDE MAC_ADMIN SYSLOG WAKE_ALARM BLOCK_SUSPEND AUDIT_READ PERFMON BPF CHECKPOINT_RESTORE`.split(/\s+/);

export const plainCapability = (name: string): string => name.toUpperCase().replace(/^CAP_/, "");

export const capabilities: Limit<"capabilities"> = {
  perProcess: "needs-record",
  reads: { proc: ["status"] },

  effective(evidence) {
    // A non-root process has no effective capabilities, yet a setuid program wins back the bounding and inheritable sets.
    const masks = ["CapBnd", "CapInh", "CapPrm", "CapEff"].map((field) => procStatus(evidence, field) ?? "");
    if (!masks.every((mask) => /^[0-9a-f]{1,16}$/.test(mask))) return UNKNOWN;
    const mask = masks.reduce((union, hex) => union | BigInt(`0x${hex}`), 0n);
    const bits = Array.from({ length: 64 }, (_, bit) => bit).filter((bit) => (mask >> BigInt(bit)) & 1n);
    return value(bits.map((bit) => CAPABILITY_NAMES[bit] ?? `BIT_${bit}`));
  },

  holds: (asked, effective) => effective.every((name) => asked.map(plainCapability).includes(name)),

  means(kept) {
    if (kept.length === 0) return "It has none of root's powers, and can gain none.";
    const which = kept.length > 3 ? plural(kept.length, "capability", "capabilities") : formatList(kept);
    return `It keeps ${which} in its bounding set, which root or a setuid program can use.`;
  },

  permits: () => "It keeps the engine's default share of root's powers.",

  review(evidence, ask) {
    if (!ask || !evidence.record.privileged()) return null;
    return { kind: "fails", cause: { code: "privileged", message: "--privileged gives every capability back." } };
  },
};
