import type { EngineFacts, IoRate, LimitName, Limits, LimitValue, Reading } from "../../contract";
import type { EvidenceSet } from "../evidence-set";
import { UNKNOWN, UNLIMITED, value } from "../readings";

/** A part of Docker's create request. Lists from different limits are joined. */
export interface Settings {
  User?: string;
  HostConfig?: Record<string, unknown>;
}

export interface SettingsContext {
  limits: Limits;
  engine: EngineFacts;
  /** Every path at which the sandbox gets scratch space. */
  scratchPaths: string[];
  disks: string[];
}

/** How Docker and Podman are asked for one limit, and how their record shows it. */
export interface DockerLimit<N extends LimitName> {
  /** The `docker run` flag that asks for a value. */
  flag: (value: LimitValue<N>) => string;
  settings: (value: LimitValue<N>, context: SettingsContext) => Settings;
  /** What the sandbox needs when the limit is lifted. */
  liftedSettings?: (context: SettingsContext) => Settings;
  /** Matches the error or warning with which an engine rejects or drops the setting. */
  refusal?: RegExp;
  /** The fields of the record that are kept as evidence for it. */
  fields: string[];
  recorded: (evidence: EvidenceSet) => Reading<LimitValue<N>>;
  setByEngine?: (evidence: EvidenceSet) => boolean;
}

export const DEFAULT_PERIOD_US = 100_000;

export const IO_SETTINGS: Record<IoRate, { flag: string; setting: string }> = {
  readBps: { flag: "read-bps", setting: "BlkioDeviceReadBps" },
  writeBps: { flag: "write-bps", setting: "BlkioDeviceWriteBps" },
  readIops: { flag: "read-iops", setting: "BlkioDeviceReadIOps" },
  writeIops: { flag: "write-iops", setting: "BlkioDeviceWriteIOps" },
};

export interface LogConfig {
  Type?: string;
  Config?: Record<string, string> | null;
}

export const FILE_DRIVERS = ["json-file", "local", "k8s-file"];

/** A field of the container's record. Undefined when the record is not known, null when the field is empty. */
export function field<T>(evidence: EvidenceSet, path: string): T | null | undefined {
  const raw = evidence.text(`inspect/${path}`);
  return raw === undefined ? undefined : (JSON.parse(raw) as T | null);
}

/** A field in which zero, a negative number and null all mean "no limit". */
export function amountIn(evidence: EvidenceSet, path: string): Reading<number> {
  const amount = field<number>(evidence, path);
  return amount === undefined ? UNKNOWN : amount !== null && amount > 0 ? value(amount) : UNLIMITED;
}

/** The value of one `--security-opt`, "true" when it stands bare, or undefined. The last one wins. */
export function securityOption(evidence: EvidenceSet, name: string): string | undefined {
  const options = field<string[]>(evidence, "HostConfig.SecurityOpt") ?? [];
  const option = options.findLast(
    (entry) => entry === name || entry.startsWith(`${name}=`) || entry.startsWith(`${name}:`),
  );
  return option === name ? "true" : option?.slice(name.length + 1);
}
