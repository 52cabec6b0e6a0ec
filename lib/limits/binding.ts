import type { IoRate, LimitName, Limits, LimitValue, Reading } from "../contract";
import type { EvidenceSet } from "./evidence-set";

export type Namespace = "pid" | "ipc" | "net";

/** A volume or a bind mount. */
export interface RecordedMount {
  hostPath: string | undefined;
  path: string;
  readOnly: boolean;
}

/**
 * What an engine's record of a container says, in words that fit any engine. Each answer is looked up when it is asked
 * for, so that a verdict cites only the evidence that it rests on.
 */
export interface RecordedSettings {
  /** Unknown when the record could not be read. */
  limit<N extends LimitName>(name: N): Reading<LimitValue<N>>;
  /** Whether the engine sets this limit on every process, with no word of that in the record. */
  setByEngine(name: LimitName): boolean;
  privileged(): boolean;
  runtime(): string | null;
  namespace(kind: Namespace): "own" | "host" | "another's";
  mounts(): RecordedMount[];
  /** The size that is asked for each scratch folder, by its path. Infinity is no size. */
  scratchSizes(): Map<string, number>;
  /** Undefined when the record could not be read. */
  diskRates(rate: IoRate): { disk: string; amount: number }[] | undefined;
  devices(): string[];
  /** Devices that are given without a path, each as words such as "the host's GPUs". */
  otherDevices(): string[];
  /** Those of `among` that it is given besides the engine's defaults. */
  addedCapabilities(among: string[]): string[];
  /** Where its log goes, unless that is a file on the host. */
  logService(): string | null;
}

/** Lines for a shell that act on one container, through its own engine. */
export interface ContainerCommands {
  /** Those of these limits that can be set together while it runs. */
  updatable(names: readonly LimitName[]): LimitName[];
  update(limits: Partial<Limits>): string;
  listProcesses: string;
  showSettings: string;
}

/** One kind of engine's half of every limit. It is pure, so that `verify` can judge an export with no engine. */
export interface Binding {
  settings(evidence: EvidenceSet): RecordedSettings;
  /** How a person asks that engine for a value. */
  howToAsk<N extends LimitName>(name: N, value: LimitValue<N>): string;
  /** Null when the evidence does not name the container. */
  commands(evidence: EvidenceSet): ContainerCommands | null;
}
