import type {
  Cause,
  ControllerName,
  EngineFacts,
  Fix,
  LimitName,
  Limits,
  LimitValue,
  Reading,
  Verdict,
} from "../contract";
import type { Dossier } from "./dossier";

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

export type ProcFile = "status" | "limits" | "uid_map" | "mountinfo" | "net/dev" | "net/route" | "net/ipv6_route";

export interface Ask<N extends LimitName = LimitName> {
  by: NonNullable<Verdict["askedBy"]>;
  value: LimitValue<N>;
}

/** What a limit knows that a comparison of two values does not. */
export type Review =
  | { kind: "note"; text: string; cause?: Cause; fix?: Fix }
  /** The ask holds, but was made for only a part of the container. */
  | { kind: "partly-set"; text: string }
  | { kind: "unverified"; cause: Cause }
  | { kind: "holds"; text: string }
  | { kind: "not-applicable"; text: string }
  | { kind: "fails"; cause: Cause };

/** All that is particular to one limit. `judge` applies the rules that they share. */
export interface Limit<N extends LimitName> {
  /** The kernel feature that it needs, whose diagnosis explains a failure. */
  controller?: ControllerName;
  /** The `docker run` flag that asks for a value. */
  flag: (value: LimitValue<N>) => string;
  settings: (value: LimitValue<N>, context: SettingsContext) => Settings;
  /** What the sandbox needs when the limit is lifted. */
  liftedSettings?: (context: SettingsContext) => Settings;
  /**
   * Each process has its own, so each is judged. With "needs-record", a program can impose it on itself while a health
   * check or an exec starts without it, so the container's record must ask for it too.
   */
  perProcess?: true | "needs-record";
  /** Whether the engine sets it on every process, with no word of that in the container's record. */
  setByEngine?: (evidence: Dossier) => boolean;
  /** A record shows it for lack of any word against it, so a container that turns out to lack it has lost no ask. */
  givenByDefault?: true;
  /** The first stored format that has it. */
  addedIn?: number;
  /** The first stored format whose verdicts on it follow today's rules, if those have changed. */
  rulesSince?: number;
  /** Matches the error or warning with which an engine rejects or drops the setting. */
  refusal?: RegExp;
  reads: { inspect: string[]; v1?: string[]; v2?: string[]; proc?: ProcFile[] };
  recorded: (evidence: Dossier) => Reading<LimitValue<N>>;
  effective: (evidence: Dossier) => Reading<LimitValue<N>>;
  /** Whether `effective` is as strict as `asked`, allowing for the kernel's rounding. */
  holds: (asked: LimitValue<N>, effective: LimitValue<N>) => boolean;
  /** What an enforced value means for the program, in a sentence. */
  means: (value: LimitValue<N>, evidence: Dossier) => string;
  /** What the program may do with no limit, in a sentence. */
  permits: (evidence: Dossier) => string;
  review?: (evidence: Dossier, ask: Ask<N> | null, effective: Reading<LimitValue<N>>) => Review | null;
}
