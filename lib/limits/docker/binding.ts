import { LIMIT_NAMES, MIB, type LimitName } from "../../contract";
import type { Binding, RecordedSettings } from "../binding";
import { plainCapability } from "../each/capabilities";
import { SHM, sizeIn } from "../each/tmpfs";
import type { EvidenceSet } from "../evidence-set";
import { containerCommands } from "./commands";
import * as isolation from "./isolation";
import { field, FILE_DRIVERS, IO_SETTINGS, type DockerLimit, type LogConfig } from "./record";
import * as resources from "./resources";

export const DOCKER_LIMITS: { [N in LimitName]: DockerLimit<N> } = { ...resources, ...isolation };

/** The fields of a container's record that are kept as evidence. */
export const RECORD_FIELDS = ["Name", ...new Set(LIMIT_NAMES.flatMap((name) => DOCKER_LIMITS[name].fields))];

/** The limits that an engine's error or warning is about. */
export function limitsRefusedBy(message: string): LimitName[] {
  return LIMIT_NAMES.filter((name) => DOCKER_LIMITS[name].refusal?.test(message));
}

const NAMESPACE_MODES = { pid: "PidMode", ipc: "IpcMode", net: "NetworkMode" };
/** The size that Docker, and Podman, give /dev/shm when nobody asks. */
const DEFAULT_SHM_BYTES = [64 * MIB, 64_000 * 1024];

function settings(evidence: EvidenceSet): RecordedSettings {
  const setting = <T>(name: string): T | null | undefined => field<T>(evidence, `HostConfig.${name}`);
  const list = <T>(name: string): T[] => setting<T[]>(name) ?? [];
  return {
    limit: (name) => DOCKER_LIMITS[name].recorded(evidence),
    setByEngine: (name) => DOCKER_LIMITS[name].setByEngine?.(evidence) ?? false,
    privileged: () => Boolean(setting("Privileged")),
    runtime: () => setting<string>("Runtime") ?? null,
    namespace(kind) {
      const mode = setting<string>(NAMESPACE_MODES[kind]) ?? "";
      return mode === "host" ? "host" : /^(container|ns):/.test(mode) ? "another's" : "own";
    },
    mounts: () =>
      (field<{ Type: string; Source?: string; Destination: string; RW?: boolean }[]>(evidence, "Mounts") ?? [])
        .filter(({ Type }) => Type !== "tmpfs")
        .map(({ Source, Destination, RW }) => ({ hostPath: Source, path: Destination, readOnly: !RW })),
    scratchSizes() {
      const byFlag = Object.entries(setting<Record<string, string>>("Tmpfs") ?? {});
      const mounts = list<{ Type: string; Target: string; TmpfsOptions?: { SizeBytes?: number } }>("Mounts");
      const shm = setting<number>("ShmSize");
      const sizes = [
        ...(shm && !DEFAULT_SHM_BYTES.includes(shm) ? [{ path: SHM, size: shm }] : []),
        ...byFlag.map(([path, options]) => ({ path, size: sizeIn(options.split(",")) })),
        ...mounts
          .filter(({ Type }) => Type === "tmpfs")
          .map(({ Target, TmpfsOptions }) => ({ path: Target, size: TmpfsOptions?.SizeBytes || Infinity })),
      ];
      return new Map(sizes.map(({ path, size }) => [path.replace(/(.)\/+$/, "$1"), size]));
    },
    diskRates(rate) {
      const rules = setting<{ Path: string; Rate: number }[]>(IO_SETTINGS[rate].setting);
      return rules === undefined ? undefined : (rules ?? []).map(({ Path, Rate }) => ({ disk: Path, amount: Rate }));
    },
    devices: () => list<{ PathOnHost: string }>("Devices").map(({ PathOnHost }) => PathOnHost),
    otherDevices: () => [
      ...(list("DeviceRequests").length > 0 ? ["the host's GPUs or other devices"] : []),
      ...list<string>("DeviceCgroupRules").map((rule) => `the devices ${rule}`),
    ],
    addedCapabilities(among) {
      const [added = [], dropped = []] = ["CapAdd", "CapDrop"].map((name) => list<string>(name).map(plainCapability));
      return among.filter((name) => (added.includes("ALL") ? !dropped.includes(name) : added.includes(name)));
    },
    logService() {
      const driver = setting<LogConfig>("LogConfig")?.Type ?? "json-file";
      return FILE_DRIVERS.includes(driver) ? null : driver;
    },
  };
}

export const dockerBinding: Binding = {
  settings,
  howToAsk: (name, value) => DOCKER_LIMITS[name].flag(value),
  commands: containerCommands,
};
