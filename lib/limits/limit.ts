import type { Cause, ControllerName, Fix, LimitName, LimitValue, Reading, Verdict } from "../contract";
import type { EvidenceSet } from "./evidence-set";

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

/** What the kernel shows of one limit, on any engine. `judge` applies the rules that all limits share. */
export interface Limit<N extends LimitName> {
  /** The kernel feature that it needs, whose diagnosis explains a failure. */
  controller?: ControllerName;
  /**
   * Each process has its own, so each is judged. With "needs-record", a program can impose it on itself while a health
   * check or an exec starts without it, so the container's record must ask for it too.
   */
  perProcess?: true | "needs-record";
  /** A record shows it for lack of any word against it, so a container that turns out to lack it has lost no ask. */
  givenByDefault?: true;
  /** The first stored format that has it. */
  addedIn?: number;
  /** The first stored format whose verdicts on it follow today's rules, if those have changed. */
  rulesSince?: number;
  /** Cgroup files by version, files of /proc/PID, and rows of its file `limits`. */
  reads: { v1?: string[]; v2?: string[]; proc?: ProcFile[]; ulimits?: string[] };
  effective: (evidence: EvidenceSet) => Reading<LimitValue<N>>;
  /** Whether `effective` is as strict as `asked`, allowing for the kernel's rounding. */
  holds: (asked: LimitValue<N>, effective: LimitValue<N>) => boolean;
  /** What an enforced value means for the program, in a sentence. */
  means: (value: LimitValue<N>, evidence: EvidenceSet) => string;
  /** What the program may do with no limit, in a sentence. */
  permits: (evidence: EvidenceSet) => string;
  review?: (evidence: EvidenceSet, ask: Ask<N> | null, effective: Reading<LimitValue<N>>) => Review | null;
}
