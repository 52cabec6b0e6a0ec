import { z } from "zod";
import { formatCores, formatSome, plural } from "./format";
import { hostsInput } from "./hosts";
import { formatBytes, KIB, MIB, sizeInput } from "./size";

const IO_RATES = { readBps: "read", writeBps: "write", readIops: "reads", writeIops: "writes" } as const;
export type IoRate = keyof typeof IO_RATES;

const ioValue = z.partialRecord(z.enum(Object.keys(IO_RATES) as IoRate[]), z.number());
const ioInput = z
  .strictObject({
    readBps: sizeInput("10m", KIB).optional(),
    writeBps: sizeInput("10m", KIB).optional(),
    readIops: z.int().min(2).optional(),
    writeIops: z.int().min(2).optional(),
  })
  .refine((rates) => Object.keys(rates).length > 0, 'needs a rate; try {"writeBps": "10m"}');

function formatIo(rates: z.infer<typeof ioValue>): string {
  const describe = ([rate, value]: [string, number]): string =>
    `${rate.endsWith("Bps") ? formatBytes(value) : value}/s ${IO_RATES[rate as IoRate]}`;
  return Object.entries(rates).map(describe).join(", ");
}

export type LimitUnit = "cores" | "bytes" | "count" | "rates" | "setting";

interface LimitEntry<T> {
  title: string;
  /** A resource limit bounds how much is used; an isolation limit bounds what may be done. */
  kind: "resource" | "isolation";
  unit: LimitUnit;
  value: z.ZodType<T>;
  input: z.ZodType<T | null>;
  format: (value: T) => string;
  /** How the absence of this limit reads. */
  absent: string;
  /** How the title reads before the word "limit", if that is not the title in lower case. */
  noun?: string;
  /** Its option in `limitproof run`, and that option's help. */
  flag?: readonly [option: string, help: string];
  /** Its label in a form. With one, the Run screen takes it as a line of text. */
  field?: string;
  /** What a model is told of it. With this, MCP lets a model set it. */
  forModels?: string;
  /** The policy can set a ceiling on it. */
  ceiling?: true;
  /** It has a gauge and a chart, and an admin can change it on a running sandbox. */
  gauged?: true;
}

function resource<T>(
  title: string,
  unit: LimitUnit,
  value: z.ZodType<T>,
  input: z.ZodType<T>,
  format: (value: T) => string,
): LimitEntry<T> {
  return { title, kind: "resource", unit, value, input, format, absent: "unlimited" };
}

function size(title: string, example: string, minBytes: number, zero = "0 B"): LimitEntry<number> {
  const format = (bytes: number): string => (bytes === 0 ? zero : formatBytes(bytes));
  return resource(title, "bytes", z.number(), sizeInput(example, minBytes), format);
}

function count(title: string, thing: string, least: number, example: number, most: number): LimitEntry<number> {
  const input = z.int().min(least, `must be ${least} or more; try ${example}`).max(most);
  return resource(title, "count", z.number(), input, (amount) => plural(amount, thing));
}

function isolation<T>(
  title: string,
  value: z.ZodType<T>,
  input: z.ZodType<T | null>,
  format: (value: T) => string,
  absent: string,
): LimitEntry<T> {
  return { title, kind: "isolation", unit: "setting", value, input, format, absent };
}

function toggle(title: string, on: string, off: string): LimitEntry<true> {
  const input = z.boolean().transform((enabled) => (enabled ? (true as const) : null));
  return isolation(title, z.literal(true), input, () => on, off);
}

const noNetwork = z.strictObject({ mode: z.literal("none") });
const networkOf = (hosts: z.ZodType<string[]>): z.ZodType<{ mode: "none" } | { mode: "allow"; hosts: string[] }> =>
  z.discriminatedUnion(
    "mode",
    [noNetwork, z.strictObject({ mode: z.literal("allow"), hosts })],
    'must be {"mode": "none"} or {"mode": "allow", "hosts": ["example.org"]}',
  );
const noAccess = z.literal("none", 'must be "none", or null to allow it');
const cpuList = z.string().regex(/^\d{1,4}(-\d{1,4})?(,\d{1,4}(-\d{1,4})?)*$/, 'must list CPUs; try "0" or "0-1,3"');
const capabilityName = z.string().regex(/^[A-Z_]+$/, 'must name a capability to keep; try "CHOWN"');

/** Add a limit at the end: its place here is its bit in stored history, and its column in a CSV export. */
const catalogue = {
  cpu: {
    ...resource("CPU", "cores", z.number(), z.number().min(0.01, "must be 0.01 cores or more; try 0.5"), formatCores),
    noun: "CPU",
    flag: ["--cpus <CORES>", "such as 0.5"],
    field: "CPU (cores)",
    forModels: "Cores",
    ceiling: true,
    gauged: true,
  },
  memory: {
    ...size("Memory", "256m", 6 * MIB),
    flag: ["-m, --memory <SIZE>", "such as 256m"],
    field: "Memory",
    forModels: 'Such as "512m"',
    ceiling: true,
    gauged: true,
  },
  swap: { ...size("Swap", "0", 0, "no swap"), field: "Swap", ceiling: true },
  pids: {
    ...count("Processes", "PID", 4, 64, 4_194_304),
    noun: "process",
    flag: ["--pids-limit <COUNT>", "processes and threads"],
    field: "Processes",
    forModels: "Processes and threads",
    ceiling: true,
    gauged: true,
  },
  cpuset: {
    ...resource("CPU pinning", "setting", z.string(), cpuList, (list) => `CPUs ${list}`),
    noun: "CPU pinning",
    flag: ["--cpuset-cpus <LIST>", "such as 0-1"],
    field: "CPU pinning",
  },
  io: resource("Disk throughput", "rates", ioValue, ioInput, formatIo),
  network: isolation(
    "Network",
    networkOf(z.array(z.string())),
    networkOf(hostsInput),
    (network) => (network.mode === "none" ? "none" : `only ${formatSome(network.hosts)}`),
    "connected",
  ),
  readOnlyRoot: toggle("Read-only root", "read-only", "writable"),
  tmpfs: {
    ...size("Scratch space", "16m", 64 * KIB),
    flag: ["--tmpfs-size <SIZE>", "the size of the working folder"],
    field: "Scratch space",
    forModels: "The size of the working folder",
    ceiling: true,
  },
  capabilities: isolation(
    "Capabilities",
    z.array(z.string()),
    z.array(capabilityName),
    (kept) => (kept.length === 0 ? "none" : kept.length > 3 ? `${kept.length} kept` : kept.join(", ")),
    "not dropped",
  ),
  noNewPrivileges: toggle("No new privileges", "on", "off"),
  seccomp: toggle("System call filter", "filtered", "unfiltered"),
  user: isolation("Non-root user", z.string(), z.literal("non-root"), (user) => user, "root"),
  logs: size("Engine log", "0", 0, "no log"),
  hostAccess: isolation("Host access", noAccess, noAccess, () => "none", "reaches the host"),
  openFiles: {
    ...count("Open files", "file", 32, 1024, 262_144),
    noun: "open file",
    flag: ["--open-files <COUNT>", "files and sockets that each process may have open"],
    field: "Open files",
    forModels: "Files and sockets that each process may have open",
    ceiling: true,
  },
} as const;

export type LimitName = keyof typeof catalogue;
export type LimitValue<N extends LimitName = LimitName> = z.infer<(typeof catalogue)[N]["value"]>;
/** Every limit's value, or null where it is not asked for. Sizes are bytes. */
export type Limits = { [N in LimitName]: LimitValue<N> | null };

/** The one list of limits, with what a browser needs to read, show and validate each. */
export const LIMITS: { [N in LimitName]: LimitEntry<LimitValue<N>> } = catalogue;
export const LIMIT_NAMES = Object.keys(LIMITS) as LimitName[];
export const limitNameSchema = z.enum(LIMIT_NAMES).meta({ id: "LimitName" });

type Offer = "flag" | "field" | "forModels" | "ceiling" | "gauged";
/** The limits whose entry in the list has this key. */
export type LimitWith<K extends Offer> = {
  [N in LimitName]: (typeof catalogue)[N] extends Record<K, unknown> ? N : never;
}[LimitName];

export function limitsWith<K extends Offer>(key: K): LimitWith<K>[] {
  return LIMIT_NAMES.filter((name): name is LimitWith<K> => LIMITS[name][key] !== undefined);
}

export function mapLimitsWith<K extends Offer, T>(key: K, make: (name: LimitWith<K>) => T): Record<LimitWith<K>, T> {
  return Object.fromEntries(limitsWith(key).map((name) => [name, make(name)])) as Record<LimitWith<K>, T>;
}

export function mapLimits<T>(make: (name: LimitName) => T): Record<LimitName, T> {
  return Object.fromEntries(LIMIT_NAMES.map((name) => [name, make(name)])) as Record<LimitName, T>;
}

export const NO_LIMITS: Limits = mapLimits(() => null);

export const limitsSchema = z
  .object(mapLimits((name) => LIMITS[name].value.nullable()))
  .meta({ id: "Limits" }) as unknown as z.ZodType<Limits>;

type SizeName = "memory" | "swap" | "tmpfs" | "logs";
/** Limits as a caller writes them: any subset, sizes as text, and null to lift one. */
export type LimitsInput = {
  [N in LimitName]?:
    | LimitValue<N>
    | null
    | (N extends SizeName
        ? string
        : N extends "io"
          ? z.input<typeof ioInput>
          : LimitValue<N> extends true
            ? false
            : never);
};

export const limitsInputSchema = z.strictObject(
  mapLimits((name) => LIMITS[name].input.nullable().optional()),
) as unknown as z.ZodType<Partial<Limits>, LimitsInput>;

export function formatLimit<N extends LimitName>(name: N, value: LimitValue<N> | null): string {
  return value === null ? LIMITS[name].absent : LIMITS[name].format(value);
}
