import {
  LIMITS,
  type Controller,
  type Evidence,
  type LimitName,
  type LimitValue,
  type Reading,
  type Verdict,
} from "../contract";
import type { Binding } from "./binding";
import { EvidenceSet } from "./evidence-set";
import { fallsShort, find, withoutCgroups, type Case } from "./finding";
import type { Ask, Limit } from "./limit";
import { procStatus, UNLIMITED, value } from "./readings";
import { REGISTRY } from "./registry";

/** What the kernel holds for the whole container: for a limit that each process has, that of the first to fall short. */
function effectiveFor<N extends LimitName>(
  name: N,
  asks: Ask<N>[],
  evidence: EvidenceSet,
): Pick<Case<N>, "effective" | "otherProcess"> {
  const limit: Limit<N> = REGISTRY[name];
  const read = limit.effective(evidence);
  const main = read.kind === "unknown" && withoutCgroups(name, evidence) ? UNLIMITED : read;
  const lacks = (reading: Reading<LimitValue<N>>): boolean =>
    reading.kind === "unlimited" || asks.some((ask) => fallsShort(limit, ask, reading));
  // With no ask there is nothing to lose, and each exec would only add a change to history.
  for (const other of limit.perProcess && asks.length > 0 && !lacks(main) ? evidence.otherProcesses() : []) {
    const effective = limit.effective(other);
    if (lacks(effective)) return { effective, otherProcess: JSON.stringify(procStatus(other, "Name") ?? "") };
  }
  return { effective: main, otherProcess: null };
}

/**
 * The verdict on one limit: a pure function of the asks and the evidence. A request is the only ask on its sandbox.
 * An observed container's own record is an ask, and an expectation is a second one: both must hold.
 * `controllers` only words the cause and the fix.
 */
export function judge<N extends LimitName>(
  binding: Binding,
  name: N,
  outerAsk: Ask<N> | "lifted" | null,
  items: ReadonlyMap<string, Evidence>,
  controllers: readonly Controller[] = [],
): Verdict {
  const limit: Limit<N> = REGISTRY[name];
  const evidence = new EvidenceSet(binding, items);
  const recorded = evidence.record.limit(name);
  const lifted = outerAsk === "lifted";
  const outer = lifted ? null : outerAsk;
  const hasOwnAsk =
    recorded.kind === "value" &&
    !lifted &&
    outer?.by !== "request" &&
    !(limit.givenByDefault && limit.effective(evidence).kind === "unlimited");
  const asks: Ask<N>[] = [
    ...(hasOwnAsk ? [{ by: "container" as const, value: recorded.value }] : []),
    ...(outer ? [outer] : []),
  ];

  const { effective, otherProcess } = effectiveFor(name, asks, evidence);
  const fault = controllers.find(
    (controller) => controller.name === limit.controller && ["missing", "restart-needed"].includes(controller.status),
  );
  const findings = (asks.length > 0 ? asks : [null]).map((ask) => {
    const review = limit.review?.(evidence, ask, effective) ?? null;
    const finding = find({ name, limit, evidence, recorded, effective, otherProcess, review, fault, lifted }, ask);
    const flagged = finding.status === "not-enforced" || (finding.status === "not-set" && ask?.by === "expectation");
    return { ...finding, flagged };
  });
  const worst = findings.reduce((a, b) => (severity(b) > severity(a) ? b : a));

  const [ask] = asks;
  return {
    limit: name,
    status: worst.status,
    everNotEnforced: worst.status === "not-enforced",
    flagged: worst.flagged,
    mayBeDropped: worst.mayBeDropped ?? false,
    summary: worst.summary,
    unit: LIMITS[name].unit,
    askedBy: ask?.by ?? (lifted ? "request" : null),
    asked: ask ? value(ask.value) : lifted || recorded.kind !== "unknown" ? UNLIMITED : recorded,
    expected: outer?.by === "expectation" ? value(outer.value) : null,
    recorded,
    effective,
    evidence: evidence.cited,
    cause: worst.cause ?? null,
    fix: worst.fix ?? null,
  };
}

function severity({ status, flagged }: Pick<Verdict, "status" | "flagged">): number {
  return flagged ? 2 : status === "enforced" ? 0 : 1;
}

/** Judges a stored verdict again from nothing but its own asks and evidence. */
export function judgeAgain(binding: Binding, { limit, askedBy, asked, expected, evidence }: Verdict): Verdict {
  const requested = asked.kind === "value" ? ({ by: "request", value: asked.value } as const) : "lifted";
  const demanded = expected?.kind === "value" ? ({ by: "expectation", value: expected.value } as const) : null;
  const items = new Map(evidence.map((item) => [item.key, item]));
  return judge(binding, limit, askedBy === "request" ? requested : demanded, items);
}

/** Whether a limit did not exist yet in this format, so that an execution of that time has no verdict on it. */
export function isLaterLimit(name: LimitName, formatVersion: number): boolean {
  return formatVersion < (REGISTRY[name].addedIn ?? 1);
}

/** Whether a verdict that was stored in this format may have been given by other rules than today's. */
export function rulesChanged({ limit, expected }: Pick<Verdict, "limit" | "expected">, formatVersion: number): boolean {
  // Before format 2, an expectation took the place of the container's own ask.
  return formatVersion < Math.max(REGISTRY[limit].rulesSince ?? 1, expected ? 2 : 1);
}
