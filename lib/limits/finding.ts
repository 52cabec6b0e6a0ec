import {
  fix,
  formatLimit,
  LIMITS,
  type Cause,
  type Controller,
  type Fix,
  type LimitName,
  type LimitValue,
  type Reading,
  type Verdict,
} from "../contract";
import type { EvidenceSet } from "./evidence-set";
import type { Ask, Limit, Review } from "./limit";
import { recordedMemory } from "./readings";
import { inCgroup } from "./registry";
import { explainUnavailable } from "./unavailable";

type Finding = Pick<Verdict, "status" | "summary"> & Partial<Pick<Verdict, "cause" | "fix" | "mayBeDropped">>;

/** All that is known of one limit on one sandbox. */
export interface Case<N extends LimitName> {
  name: N;
  limit: Limit<N>;
  evidence: EvidenceSet;
  recorded: Reading<LimitValue<N>>;
  effective: Reading<LimitValue<N>>;
  /** The name of the process that `effective` was read from, if that is not the main one. */
  otherProcess: string | null;
  review: Review | null;
  /** The host's diagnosis, when it lacks what this limit needs. It explains a status and never decides one. */
  fault: Controller | undefined;
  /** Our own request left it out, so no ask can have been dropped. */
  lifted: boolean;
}

const sentences = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(" ");
const note = (review: Review | null): string | undefined => (review?.kind === "note" ? review.text : undefined);

export function withoutCgroups(name: LimitName, evidence: EvidenceSet): boolean {
  return inCgroup(name) && evidence.text("engine/cgroupDriver") === "none";
}

function meaning<N extends LimitName>({ name, limit, evidence }: Case<N>, held: LimitValue<N>): string {
  // Swap is reckoned from the memory files, so a parent's ceiling on those says nothing of it.
  const inherited = name !== "swap" && inCgroup(name) && evidence.cited.some((item) => item.key.startsWith("above/"));
  return sentences(
    limit.means(held, evidence),
    inherited && "A parent cgroup sets a ceiling that it shares with others.",
  );
}

/** What the program may really do now. */
function reality<N extends LimitName>(found: Case<N>): string {
  const { name, limit, evidence, recorded, effective, review } = found;
  if (review?.kind === "holds") return review.text;
  if (effective.kind === "unknown" && recorded.kind === "value") {
    return `Its record says ${formatLimit(name, recorded.value)}.`;
  }
  return effective.kind === "value" ? meaning(found, effective.value) : limit.permits(evidence);
}

function notSet<N extends LimitName>(found: Case<N>, expected: Ask<N> | null): Finding {
  const { name, evidence, fault, review, lifted } = found;
  const amount = expected && LIMITS[name].kind === "resource" && formatLimit(name, expected.value);
  const lead = amount ? `Expected ${amount}, but none is set.` : expected ? "Expected, but not set." : "Not set.";
  // Swap can be asked for only beside memory, and is no matter on a host that has none.
  const askable = name !== "swap" || (review?.kind !== "holds" && recordedMemory(evidence) > 0);
  const mayBeDropped = !lifted && askable && evidence.text(`engine/drops/${name}`) !== undefined;
  const warning = mayBeDropped && "This engine drops this limit without a trace, so it may have been asked for.";
  return {
    status: "not-set",
    mayBeDropped,
    summary: sentences(lead, reality(found), note(review), warning),
    cause: fault?.cause,
    fix:
      fault?.fix ?? (expected && fix(`Start the container with ${evidence.binding.howToAsk(name, expected.value)}.`)),
  };
}

export function fallsShort<N extends LimitName>(
  limit: Limit<N>,
  ask: Ask<N>,
  reading: Reading<LimitValue<N>>,
): boolean {
  return reading.kind === "unlimited" || (reading.kind === "value" && !limit.holds(ask.value, reading.value));
}

/** Why an ask does not hold, from the evidence alone, or null if nothing says that it fails. */
function failure<N extends LimitName>(found: Case<N>, ask: Ask<N>): Cause | null {
  const { name, limit, evidence, recorded, effective, review } = found;
  if (review?.kind === "holds") return null;
  const refusal = evidence.text(`refusal/${name}`);
  if (refusal !== undefined) return { code: "engine-refused", message: `The engine would not set it: ${refusal}` };
  if (withoutCgroups(name, evidence)) {
    return {
      code: "no-cgroup-driver",
      message: "The engine runs without cgroups, so it records limits and applies none.",
    };
  }
  if (review?.kind === "fails" && review.cause.code !== "limit-passed") return review.cause;

  const [inKernel, inRecord] = [fallsShort(limit, ask, effective), fallsShort(limit, ask, recorded)];
  if (inKernel && found.otherProcess !== null) {
    return {
      code: "other-process",
      message: `Its main process has it, but its process ${found.otherProcess} does not.`,
    };
  }
  if (inKernel && !inRecord) {
    return { code: "kernel-differs", message: "The engine's record shows the limit, but the kernel does not hold it." };
  }
  // A record can never show that a limit holds, but it can show that the kernel was not told of one.
  if (inKernel || (inRecord && effective.kind === "unknown")) {
    return { code: "record-differs", message: "The container is not configured with this value." };
  }
  return review?.kind === "fails" ? review.cause : null;
}

function notEnforced<N extends LimitName>(found: Case<N>, ask: Ask<N>, cause: Cause, held: boolean): Finding {
  const { name, evidence, fault } = found;
  const expected = ask.by === "expectation";
  const lead = `${expected ? "Expected" : "Asked for"} ${formatLimit(name, ask.value)}, but that is not enforced.`;
  const remedies: Record<string, string | false> = {
    "other-process": "Find that process with docker top, and end it. An exec with --user or --privileged starts one.",
    "engine-refused": `Ask for a value that this engine accepts, or leave limits.${name} out.`,
    "other-disk": "Start the container again with a rate on each disk that it uses.",
    "record-differs": expected && `Start the container with ${evidence.binding.howToAsk(name, ask.value)}.`,
  };
  const remedy =
    remedies[cause.code] ||
    `Start the container again with ${evidence.binding.howToAsk(name, ask.value)}, and find what removed or overrode it.`;
  const saysItAll = held || cause.code === "limit-passed" || cause.code === "other-process";
  return {
    status: "not-enforced",
    summary: sentences(lead, saysItAll ? cause.message : reality(found)),
    cause: fault?.cause ?? cause,
    fix: fault?.fix ?? fix(remedy),
  };
}

const unverified = (cause: Cause, remedy: Fix | null): Finding => ({
  status: "unverified",
  summary: `Unverified. ${cause.message}`,
  cause,
  fix: remedy,
});

/** How one ask fares, or with null, what it means that there is none. */
export function find<N extends LimitName>(found: Case<N>, ask: Ask<N> | null): Finding {
  const { name, limit, evidence, recorded, effective, review } = found;
  if (review?.kind === "not-applicable") return { status: "not-applicable", summary: review.text };
  // Even the record can be gone, for a container that was removed at once.
  const recordKnown = recorded.kind !== "unknown";
  if (!ask && recordKnown) return notSet(found, null);

  const held = ask !== null && effective.kind === "value" && limit.holds(ask.value, effective.value);
  const neverAsked = recorded.kind === "unlimited" || (limit.givenByDefault && effective.kind === "unlimited");
  if (ask?.by === "expectation" && neverAsked && !held) return notSet(found, ask);

  const cause = ask && failure(found, ask);
  if (ask && cause) return notEnforced(found, ask, cause, held);
  if (!held) {
    const why = explainUnavailable(evidence.text("unavailable"));
    return unverified(why.cause, why.fix);
  }
  if (review?.kind === "unverified") return unverified(review.cause, null);
  if (review?.kind === "partly-set") return { status: "not-set", summary: `Not set for all of it. ${review.text}` };
  const unrecorded = ask.by === "expectation" && fallsShort(limit, ask, recorded) && !evidence.record.setByEngine(name);
  if (limit.perProcess === "needs-record" && unrecorded) {
    const message =
      "Its main process meets it, but its record does not ask for it, so a health check or an exec starts without it.";
    return unverified(
      { code: "first-process-only", message },
      fix(`Start the container with ${evidence.binding.howToAsk(name, ask.value)}.`),
    );
  }
  const onlyMain = limit.perProcess && evidence.text("proc/processes") !== "all" && "Only its main process was read.";
  return {
    status: "enforced",
    summary: sentences(
      review?.kind === "holds" ? review.text : meaning(found, effective.value),
      note(review),
      onlyMain,
    ),
    ...(review?.kind === "note" && { cause: review.cause, fix: review.fix }),
  };
}
