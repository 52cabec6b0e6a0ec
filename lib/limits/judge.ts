import {
  fix,
  formatLimit,
  LIMITS,
  type Cause,
  type Controller,
  type Evidence,
  type LimitName,
  type LimitValue,
  type Reading,
  type Verdict,
} from "../contract";
import { Dossier } from "./dossier";
import type { Ask, Limit, Review } from "./limit";
import { UNLIMITED, value } from "./readings";
import { inCgroup, REGISTRY } from "./registry";
import { explainUnavailable } from "./unavailable";

type Finding = Pick<Verdict, "status" | "summary"> & Partial<Pick<Verdict, "cause" | "fix">>;

interface Case<N extends LimitName> {
  name: N;
  limit: Limit<N>;
  evidence: Dossier;
  recorded: Reading<LimitValue<N>>;
  effective: Reading<LimitValue<N>>;
  review: Review | null;
  /** The host's diagnosis, when it lacks what this limit needs. It explains a status and never decides one. */
  fault: Controller | undefined;
  /** Our own request left it out, so no ask can have been dropped. */
  lifted: boolean;
}

const sentences = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(" ");
const note = (review: Review | null): string | undefined => (review?.kind === "note" ? review.text : undefined);

function withoutCgroups(name: LimitName, evidence: Dossier): boolean {
  return inCgroup(name) && evidence.text("engine/cgroupDriver") === "none";
}

/** What the program may really do now. */
function reality<N extends LimitName>({ name, limit, evidence, recorded, effective, review }: Case<N>): string {
  if (review?.kind === "holds") return review.text;
  if (effective.kind === "unknown" && recorded.kind === "value") {
    return `Its record says ${formatLimit(name, recorded.value)}.`;
  }
  if (effective.kind !== "value") return limit.permits(evidence);
  const inherited = inCgroup(name) && evidence.cited.some((item) => item.key.startsWith("above/"));
  return sentences(
    limit.means(effective.value),
    inherited && "A parent cgroup sets a ceiling that it shares with others.",
  );
}

function notSet<N extends LimitName>(found: Case<N>, expected: Ask<N> | null): Finding {
  const { name, limit, fault, review, lifted } = found;
  const amount = expected && LIMITS[name].kind === "resource" && formatLimit(name, expected.value);
  const lead = amount ? `Expected ${amount}, but none is set.` : expected ? "Expected, but not set." : "Not set.";
  const warning = fault && !lifted && "This engine cannot enforce it, so an ask may have been dropped without a trace.";
  return {
    status: "not-set",
    summary: sentences(lead, reality(found), note(review), warning),
    cause: fault?.cause,
    fix: fault?.fix ?? (expected && fix(`Start the container with ${limit.flag(expected.value)}.`)),
  };
}

function fallsShort<N extends LimitName>(limit: Limit<N>, ask: Ask<N>, reading: Reading<LimitValue<N>>): boolean {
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
  if (inKernel && !inRecord) {
    return { code: "kernel-differs", message: "The engine's record shows the limit, but the kernel does not hold it." };
  }
  // A record can never show that a limit holds, but it can show that the kernel was not told of one.
  if (inKernel || (inRecord && effective.kind === "unknown")) {
    return { code: "record-differs", message: "The container is not configured with this value." };
  }
  return review?.kind === "fails" ? review.cause : null;
}

function find<N extends LimitName>(found: Case<N>, ask: Ask<N> | null): Finding {
  const { name, limit, evidence, recorded, effective, review, fault } = found;
  if (review?.kind === "not-applicable") return { status: "not-applicable", summary: review.text };
  // Even the record can be gone, for a container that was removed at once.
  const recordKnown = recorded.kind !== "unknown";
  if (!ask && recordKnown) return notSet(found, null);

  const held = ask !== null && effective.kind === "value" && limit.holds(ask.value, effective.value);
  if (ask?.by === "expectation" && recorded.kind === "unlimited" && !held) return notSet(found, ask);

  const cause = ask && failure(found, ask);
  if (ask && cause) {
    const outcome =
      cause.code === "limit-passed" || (effective.kind === "value" && held) ? cause.message : reality(found);
    return {
      status: "not-enforced",
      summary: `Asked for ${formatLimit(name, ask.value)}, but that is not enforced. ${outcome}`,
      cause: fault?.cause ?? cause,
      fix:
        fault?.fix ??
        fix(`Start the container again with ${limit.flag(ask.value)}, and find what removed or overrode it.`),
    };
  }
  if (!held) {
    const why = explainUnavailable(evidence.text("unavailable"));
    return { status: "unverified", summary: `Unverified. ${why.cause.message}`, ...why };
  }
  if (limit.perProcess && ask.by === "expectation" && fallsShort(limit, ask, recorded)) {
    const message = "Its first process meets it, but its record does not ask for it, so other processes in it may not.";
    return {
      status: "unverified",
      summary: `Unverified. ${message}`,
      cause: { code: "first-process-only", message },
      fix: fix(`Start the container with ${limit.flag(ask.value)}.`),
    };
  }
  return {
    status: "enforced",
    summary: sentences(review?.kind === "holds" ? review.text : limit.means(effective.value), note(review)),
  };
}

/**
 * The verdict on one limit: a pure function of the ask and the evidence. With no `ask`, what the container's own
 * record holds is the ask. `controllers` only words the cause and the fix.
 */
export function judge<N extends LimitName>(
  name: N,
  outerAsk: Ask<N> | "lifted" | null,
  items: ReadonlyMap<string, Evidence>,
  controllers: readonly Controller[] = [],
): Verdict {
  const limit: Limit<N> = REGISTRY[name];
  const evidence = new Dossier(items);
  const recorded = limit.recorded(evidence);
  const ownAsk: Ask<N> | null = recorded.kind === "value" ? { by: "container", value: recorded.value } : null;
  const ask = outerAsk === "lifted" ? null : (outerAsk ?? ownAsk);

  const read = limit.effective(evidence);
  const effective = read.kind === "unknown" && withoutCgroups(name, evidence) ? UNLIMITED : read;
  const review = limit.review?.(evidence, ask, effective) ?? null;
  const fault = controllers.find(
    (controller) => controller.name === limit.controller && ["missing", "restart-needed"].includes(controller.status),
  );
  const {
    status,
    summary,
    cause = null,
    fix = null,
  } = find({ name, limit, evidence, recorded, effective, review, fault, lifted: outerAsk === "lifted" }, ask);

  return {
    limit: name,
    status,
    everNotEnforced: status === "not-enforced",
    flagged: status === "not-enforced" || (status === "not-set" && ask?.by === "expectation"),
    summary,
    unit: LIMITS[name].unit,
    askedBy: ask?.by ?? (outerAsk === "lifted" ? "request" : null),
    asked: ask ? value(ask.value) : outerAsk === "lifted" || recorded.kind !== "unknown" ? UNLIMITED : recorded,
    recorded,
    effective,
    evidence: evidence.cited,
    cause,
    fix,
  };
}

/** Judges a stored verdict again from nothing but its own ask and evidence. */
export function judgeAgain(verdict: Verdict): Verdict {
  const { limit, askedBy, asked } = verdict;
  const fromOutside = askedBy === "request" || askedBy === "expectation";
  const ask = !fromOutside ? null : asked.kind === "value" ? { by: askedBy, value: asked.value } : "lifted";
  return judge(limit, ask, new Map(verdict.evidence.map((item) => [item.key, item])));
}
