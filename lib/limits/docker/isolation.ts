import { CAPABILITY_NAMES, plainCapability } from "../each/capabilities";
import { recordedAccess } from "../each/host-access";
import { SANDBOX_UID } from "../each/user";
import type { EvidenceSet } from "../evidence-set";
import { toggled, UNKNOWN, UNLIMITED, value } from "../readings";
import { field, securityOption, type DockerLimit } from "./record";

export const network: DockerLimit<"network"> = {
  flag: () => "--network none",
  settings: () => ({ HostConfig: { NetworkMode: "none" } }),
  fields: ["HostConfig.NetworkMode", "Config.NetworkDisabled"],
  recorded(evidence) {
    const mode = field<string>(evidence, "HostConfig.NetworkMode");
    if (mode === undefined) return UNKNOWN;
    return mode === "none" || field(evidence, "Config.NetworkDisabled") ? value({ mode: "none" }) : UNLIMITED;
  },
};

export const readOnlyRoot: DockerLimit<"readOnlyRoot"> = {
  flag: () => "--read-only",
  settings: () => ({ HostConfig: { ReadonlyRootfs: true } }),
  fields: ["HostConfig.ReadonlyRootfs", "Mounts"],
  recorded(evidence) {
    const readOnly = field<boolean>(evidence, "HostConfig.ReadonlyRootfs");
    return readOnly === undefined ? UNKNOWN : toggled(readOnly === true);
  },
};

const PODMAN_DEFAULTS =
  "CHOWN DAC_OVERRIDE FOWNER FSETID KILL SETGID SETUID SETPCAP NET_BIND_SERVICE SYS_CHROOT SETFCAP".split(" ");
const DOCKER_DEFAULTS = [...PODMAN_DEFAULTS, "NET_RAW", "MKNOD", "AUDIT_WRITE"];

export const capabilities: DockerLimit<"capabilities"> = {
  flag: (kept) => ["--cap-drop ALL", ...kept.map((name) => `--cap-add ${name}`)].join(" "),
  settings: (kept) => ({ HostConfig: { CapDrop: ["ALL"], CapAdd: kept } }),
  fields: ["HostConfig.CapDrop", "HostConfig.CapAdd", "HostConfig.Privileged"],
  recorded(evidence) {
    const dropped = field<string[]>(evidence, "HostConfig.CapDrop");
    if (dropped === undefined) return UNKNOWN;
    const drop = (dropped ?? []).map(plainCapability);
    const add = (field<string[]>(evidence, "HostConfig.CapAdd") ?? []).map(plainCapability);
    if (drop.length === 0 || (add.includes("ALL") && drop.includes("ALL"))) return UNLIMITED;
    if (add.includes("ALL")) return value(CAPABILITY_NAMES.filter((name) => !drop.includes(name)));
    const defaults = evidence.text("engine/product") === "podman" ? PODMAN_DEFAULTS : DOCKER_DEFAULTS;
    const kept = drop.includes("ALL") ? [] : defaults.filter((name) => !drop.includes(name));
    return value([...new Set([...kept, ...add])]);
  },
};

export const noNewPrivileges: DockerLimit<"noNewPrivileges"> = {
  flag: () => "--security-opt no-new-privileges",
  settings: () => ({ HostConfig: { SecurityOpt: ["no-new-privileges"] } }),
  fields: ["HostConfig.SecurityOpt", "HostConfig.Runtime"],
  recorded(evidence) {
    if (field(evidence, "HostConfig.SecurityOpt") === undefined) return UNKNOWN;
    // The option takes any of Go's spellings of a boolean, so its presence is not enough.
    return toggled(/^(1|t|true)$/i.test(securityOption(evidence, "no-new-privileges") ?? ""));
  },
  setByEngine: (evidence) =>
    ["engine/noNewPrivileges", "probe/noNewPrivileges"].some((key) => evidence.text(key) === "true") &&
    securityOption(evidence, "no-new-privileges") === undefined,
};

interface SeccompProfile {
  defaultAction?: unknown;
  syscalls?: ({ action?: unknown } | null)[] | null;
}

/** Docker records a custom profile whole. The kernel reports a filter even for one that lets every call through. */
function allowsEverything(profile: string): boolean {
  try {
    const { defaultAction, syscalls } = JSON.parse(profile) as SeccompProfile;
    // Docker installs no filter at all for an empty profile.
    const actions = [defaultAction || "SCMP_ACT_ALLOW", ...(syscalls ?? []).map((rule) => rule?.action)];
    return actions.every((action) => action === "SCMP_ACT_ALLOW" || action === "SCMP_ACT_LOG");
  } catch {
    // The profile is the word "builtin", or on Podman a path.
    return false;
  }
}

/** The engine's info names seccomp even when its default is unconfined, so only the profile tells. */
function engineFilters(evidence: EvidenceSet): boolean {
  const profile = securityOption(evidence, "seccomp");
  if (profile) return profile !== "unconfined" && !allowsEverything(profile);
  return !field(evidence, "HostConfig.Privileged") && evidence.text("engine/seccomp") === "filtered";
}

export const seccomp: DockerLimit<"seccomp"> = {
  flag: () => "--security-opt seccomp=builtin",
  settings: (_on, { engine }) =>
    engine.seccomp === "unconfined" ? { HostConfig: { SecurityOpt: ["seccomp=builtin"] } } : {},
  refusal: /seccomp/i,
  fields: ["HostConfig.SecurityOpt", "HostConfig.Privileged", "HostConfig.Runtime"],
  recorded: (evidence) =>
    field(evidence, "HostConfig.SecurityOpt") === undefined ? UNKNOWN : toggled(engineFilters(evidence)),
};

export const user: DockerLimit<"user"> = {
  flag: () => `--user ${SANDBOX_UID}`,
  settings: () => ({ User: String(SANDBOX_UID) }),
  liftedSettings: () => ({ User: "0" }),
  fields: ["Config.User"],
  recorded(evidence) {
    const configured = field<string>(evidence, "Config.User");
    if (configured === undefined) return UNKNOWN;
    const name = configured?.split(":")[0] ?? "";
    return /^(0*|root)$/.test(name) ? UNLIMITED : value(/^\d+$/.test(name) ? `uid ${name}` : name);
  },
};

const HOST_SETTINGS = [
  "PidMode",
  "IpcMode",
  "NetworkMode",
  "Privileged",
  "Devices",
  "DeviceRequests",
  "DeviceCgroupRules",
];

export const hostAccess: DockerLimit<"hostAccess"> = {
  flag: () => "no socket, system folder, device or namespace of the host",
  settings: () => ({}),
  fields: ["Mounts", ...HOST_SETTINGS.map((name) => `HostConfig.${name}`)],
  recorded(evidence) {
    if (field(evidence, "Mounts") === undefined) return UNKNOWN;
    return recordedAccess(evidence).length > 0 ? UNLIMITED : value("none");
  },
};
