import { formatBytes, MIB, parseSize, type IoRate, type LimitValue } from "../../contract";
import { recordedRates } from "../each/io";
import { recordedScratch, scratchFileCap } from "../each/tmpfs";
import { SANDBOX_UID } from "../each/user";
import { UNKNOWN, UNLIMITED, value } from "../readings";
import {
  amountIn,
  DEFAULT_PERIOD_US,
  field,
  FILE_DRIVERS,
  IO_SETTINGS,
  type DockerLimit,
  type LogConfig,
  type Settings,
  type SettingsContext,
} from "./record";
import { sizeFlag } from "./size-flag";

export const cpu: DockerLimit<"cpu"> = {
  flag: (cores) => `--cpus ${cores}`,
  settings: (cores) => ({ HostConfig: { NanoCpus: Math.round(cores * 1e9) } }),
  refusal: /NanoCPUs can not be set|CPU CFS scheduler|controller .cpu. is not available|cpu\.max/,
  fields: ["HostConfig.NanoCpus", "HostConfig.CpuQuota", "HostConfig.CpuPeriod"],
  recorded(evidence) {
    const nano = amountIn(evidence, "HostConfig.NanoCpus");
    if (nano.kind === "value") return value(nano.value / 1e9);
    const quota = amountIn(evidence, "HostConfig.CpuQuota");
    if (quota.kind !== "value") return quota;
    return value(quota.value / (field<number>(evidence, "HostConfig.CpuPeriod") || DEFAULT_PERIOD_US));
  },
};

export const memory: DockerLimit<"memory"> = {
  flag: (bytes) => `--memory ${sizeFlag(bytes)}`,
  settings: (bytes) => ({ HostConfig: { Memory: bytes } }),
  refusal: /support memory limit|controller .memory. is not available|memory\.max/,
  fields: ["HostConfig.Memory"],
  recorded: (evidence) => amountIn(evidence, "HostConfig.Memory"),
};

export const swap: DockerLimit<"swap"> = {
  flag: (bytes) =>
    bytes === 0 ? "--memory-swap equal to --memory" : `--memory-swap ${formatBytes(bytes)} above --memory`,
  settings: (bytes, { limits }) =>
    limits.memory === null ? {} : { HostConfig: { MemorySwap: limits.memory + bytes } },
  // Left alone, Docker would allow as much swap as memory.
  liftedSettings: ({ limits }) => (limits.memory === null ? {} : { HostConfig: { MemorySwap: -1 } }),
  refusal: /support swap limit|support memory limit|memory\.swap\.max|memsw/,
  fields: ["HostConfig.Memory", "HostConfig.MemorySwap"],
  recorded(evidence) {
    const total = amountIn(evidence, "HostConfig.MemorySwap");
    if (total.kind !== "value") return total;
    return value(Math.max(0, total.value - (field<number>(evidence, "HostConfig.Memory") ?? 0)));
  },
};

export const pids: DockerLimit<"pids"> = {
  flag: (count) => `--pids-limit ${count}`,
  settings: (count) => ({ HostConfig: { PidsLimit: count } }),
  refusal: /support PIDs limit|controller .pids. is not available|pids\.max/,
  fields: ["HostConfig.PidsLimit"],
  recorded: (evidence) => amountIn(evidence, "HostConfig.PidsLimit"),
};

export const cpuset: DockerLimit<"cpuset"> = {
  flag: (list) => `--cpuset-cpus ${list}`,
  settings: (list) => ({ HostConfig: { CpusetCpus: list } }),
  refusal: /cpuset|Requested CPUs are not available/i,
  fields: ["HostConfig.CpusetCpus"],
  recorded(evidence) {
    const list = field<string>(evidence, "HostConfig.CpusetCpus");
    return list === undefined ? UNKNOWN : list ? value(list) : UNLIMITED;
  },
};

const ratesOf = (rates: LimitValue<"io">): [IoRate, number][] => Object.entries(rates) as [IoRate, number][];

export const io: DockerLimit<"io"> = {
  flag: (rates) =>
    ratesOf(rates)
      .map(([rate, amount]) => `--device-${IO_SETTINGS[rate].flag} DISK:${amount}`)
      .join(" "),
  settings: (rates, { disks }) => ({
    HostConfig: Object.fromEntries(
      ratesOf(rates).map(([rate, Rate]) => [IO_SETTINGS[rate].setting, disks.map((Path) => ({ Path, Rate }))]),
    ),
  }),
  refusal: /Block I\/O|controller .io. is not available|io\.max|blkio/,
  fields: [...Object.values(IO_SETTINGS).map(({ setting }) => `HostConfig.${setting}`), "HostConfig.Devices"],
  recorded: recordedRates,
};

function scratch(bytes: number | null, { scratchPaths, engine }: SettingsContext): Settings {
  const options = ["rw", "exec", "nosuid", "nodev", "mode=1777", ...(bytes === null ? [] : [`size=${bytes}`])];
  if (engine.product === "docker") {
    // Older runc copies the image's own mode onto the mount, so the sandbox's user has to own it.
    options.push(`uid=${SANDBOX_UID}`, `gid=${SANDBOX_UID}`);
    // Empty files cost kernel memory that the size does not count.
    if (bytes !== null) options.push(`nr_inodes=${scratchFileCap(bytes)}`);
  }
  return { HostConfig: { Tmpfs: Object.fromEntries(scratchPaths.map((path) => [path, options.join(",")])) } };
}

export const tmpfs: DockerLimit<"tmpfs"> = {
  flag: (bytes) => `--tmpfs /tmp:size=${sizeFlag(bytes)}`,
  settings: scratch,
  liftedSettings: (context) => scratch(null, context),
  fields: ["HostConfig.Tmpfs", "HostConfig.Mounts", "HostConfig.ShmSize", "Mounts"],
  recorded: (evidence) => (field(evidence, "HostConfig.Tmpfs") === undefined ? UNKNOWN : recordedScratch(evidence)),
};

/** Docker reads max-size in decimal units, unlike its other sizes. */
function decimalSize(text: string): number | null {
  const power = "kmgt".indexOf(/[kmgt]/i.exec(text)?.[0]?.toLowerCase() ?? "-") + 1;
  return parseSize(text) === null ? null : Math.floor(parseFloat(text) * 1000 ** power);
}

export const logs: DockerLimit<"logs"> = {
  flag: (bytes) => (bytes === 0 ? "--log-driver none" : `--log-opt max-size=${bytes}`),
  settings: (bytes) => ({
    HostConfig: {
      LogConfig:
        bytes === 0 ? { Type: "none" } : { Type: "json-file", Config: { "max-size": String(bytes), "max-file": "1" } },
    },
  }),
  fields: ["HostConfig.LogConfig"],
  recorded(evidence) {
    const log = field<LogConfig>(evidence, "HostConfig.LogConfig");
    if (!log) return UNKNOWN;
    if (log.Type === "none") return value(0);
    if (!FILE_DRIVERS.includes(log.Type ?? "")) return UNLIMITED;
    const defaults = log.Type === "local" ? { bytes: 20 * MIB, files: 5 } : { bytes: null, files: 1 };
    const bytes = decimalSize(log.Config?.["max-size"] ?? "") ?? defaults.bytes;
    return bytes ? value(bytes * (Number(log.Config?.["max-file"]) || defaults.files)) : UNLIMITED;
  },
};

/** Podman writes the system's own hard limit, which is this or more, into every record. That is nobody's ask. */
const SYSTEM_OPEN_FILES = 524_288;

export const openFiles: DockerLimit<"openFiles"> = {
  flag: (count) => `--ulimit nofile=${count}`,
  settings: (count) => ({ HostConfig: { Ulimits: [{ Name: "nofile", Soft: count, Hard: count }] } }),
  refusal: /setting rlimit|setrlimit/,
  fields: ["HostConfig.Ulimits"],
  recorded(evidence) {
    const ulimits = field<{ Name: string; Hard: number }[]>(evidence, "HostConfig.Ulimits");
    if (ulimits === undefined) return UNKNOWN;
    const hard = ulimits?.findLast(({ Name }) => /^(RLIMIT_)?nofile$/i.test(Name))?.Hard ?? 0;
    return hard > 0 && hard < SYSTEM_OPEN_FILES ? value(hard) : UNLIMITED;
  },
};
