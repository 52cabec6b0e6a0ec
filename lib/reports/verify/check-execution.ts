import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import {
  engineFactsSchema,
  exportedExecutionSchema,
  formatLimit,
  formatReading,
  LIMIT_NAMES,
  outputsOf,
  resolvedRequestSchema,
  type Verdict,
} from "../../contract";
import { bindingFor } from "../../limits/bindings";
import { isLaterLimit, judgeAgain, rulesChanged } from "../../limits/judge";
import { assess } from "../../store/recording";
import { sha256 } from "../../util/sha256";

/**
 * A line of an export, one execution as the API gives it, or an item of a list, which has no code. It asks only for
 * what is checked, so that a file stays readable when executions gain fields.
 */
export const savedExecutionSchema = exportedExecutionSchema
  .pick({
    id: true,
    formatVersion: true,
    kind: true,
    state: true,
    startedAt: true,
    codeSha256: true,
    assurance: true,
    flagged: true,
    unwatchedMs: true,
    verdicts: true,
  })
  .extend({
    ...exportedExecutionSchema
      .pick({
        events: true,
        exportedBy: true,
        signature: true,
        stdout: true,
        stderr: true,
        results: true,
        error: true,
        egress: true,
      })
      .partial().shape,
    engineFacts: engineFactsSchema.pick({ product: true }).nullable().default(null),
    request: resolvedRequestSchema.pick({ code: true, limits: true, allowUnenforced: true }).partial({ code: true }),
  });
export type SavedExecution = z.infer<typeof savedExecutionSchema>;

export interface Mismatch {
  /** A path in the execution, such as "verdicts.memory". */
  field: string;
  message: string;
  /** The record is from a release whose rules were different here, so this is no sign of an edit. */
  byOlderRules?: boolean;
}

/** Wording is not compared: a cause and a fix come from the host's diagnosis, which is not part of the evidence. */
function difference(stored: Verdict, again: Verdict): string | null {
  if (again.status !== stored.status) return `says ${stored.status}, but its evidence gives ${again.status}`;
  for (const name of ["asked", "recorded", "effective"] as const) {
    if (isDeepStrictEqual(again[name], stored[name])) continue;
    const [said, found] = [stored, again].map((verdict) => formatReading(stored.limit, verdict[name]));
    return `says that the ${name} value is ${said}, but its evidence gives ${found}`;
  }
  if (again.flagged !== stored.flagged)
    return `says flagged is ${stored.flagged}, but its evidence gives ${again.flagged}`;
  return again.everNotEnforced && !stored.everNotEnforced ? "is not enforced, but says that it always was" : null;
}

function judgedOtherwise(
  stored: Verdict,
  { engineFacts, formatVersion }: SavedExecution,
): Omit<Mismatch, "field"> | null {
  try {
    const message = difference(stored, judgeAgain(bindingFor(engineFacts), stored));
    return message === null ? null : { message, byOlderRules: rulesChanged(stored, formatVersion) };
  } catch {
    return { message: "has evidence that cannot be read" };
  }
}

/** The verdicts in the events, each with the field that holds it. */
export function earlierVerdicts({ events = [] }: SavedExecution): [string, Verdict][] {
  return events.flatMap(({ type, seq, data }) =>
    type === "verdict"
      ? (["before", "after"] as const).map((side): [string, Verdict] => [`events.${seq}.${side}`, data[side]])
      : [],
  );
}

function* verdictMismatches(execution: SavedExecution): Generator<Mismatch> {
  const { verdicts, request, kind, startedAt, state, formatVersion } = execution;
  const earlier = earlierVerdicts(execution);
  for (const [field, verdict] of earlier) {
    const found = judgedOtherwise(verdict, execution);
    if (found) yield { field, ...found };
  }
  if (verdicts.length === 0 && startedAt === null) return;

  for (const name of LIMIT_NAMES) {
    const field = `verdicts.${name}`;
    const [verdict, ...more] = verdicts.filter(({ limit }) => limit === name);
    if (!verdict && isLaterLimit(name, formatVersion)) continue;
    const miscounted = !verdict ? "is missing" : more.length > 0 && "is there more than once";
    const found = miscounted ? { message: miscounted } : verdict && judgedOtherwise(verdict, execution);
    if (found) yield { field, ...found };
    // A running execution's events and verdicts are read a moment apart.
    if ((found && !found.byOlderRules) || !verdict || state !== "finished") continue;

    if (
      !verdict.everNotEnforced &&
      earlier.some(([, { limit, everNotEnforced }]) => limit === name && everNotEnforced)
    ) {
      yield { field, message: "says that it never failed, but an event shows that it did" };
    }
    const asked = verdict.askedBy === "request" && (verdict.asked.kind === "value" ? verdict.asked.value : null);
    if (kind === "managed" && !isDeepStrictEqual(asked, request.limits[name])) {
      yield { field, message: `does not judge what the request asked for, ${formatLimit(name, request.limits[name])}` };
    }
  }
}

/** Everything in one execution that does not follow from the rest of it. */
export function* checkExecution(execution: SavedExecution): Generator<Mismatch> {
  const { request, codeSha256, events, state } = execution;
  yield* verdictMismatches(execution);

  const assessed = assess(execution);
  for (const field of ["assurance", "flagged"] as const) {
    if (execution[field] === assessed[field]) continue;
    yield { field, message: `says ${execution[field]}, but the verdicts give ${assessed[field]}` };
  }

  if (request.code !== undefined && (request.code === null ? null : sha256(request.code)) !== codeSha256) {
    yield { field: "request.code", message: "does not match codeSha256; it was edited, or saved in a lossy encoding" };
  }

  if (!events || state !== "finished") return;
  const outputs = outputsOf(events);
  for (const field of ["stdout", "stderr", "results", "error"] as const) {
    // An execution from before REPLs has neither results nor an error.
    const said = execution[field] ?? outputsOf([])[field];
    if (!isDeepStrictEqual(said, outputs[field])) yield { field, message: "differs from the output events" };
  }

  const contacts = events.flatMap(({ type, data }) => (type === "egress" ? data : []));
  const listed = (execution.egress ?? []).map(({ host, port, allowed, reason }) => ({ host, port, allowed, reason }));
  if (!isDeepStrictEqual(listed, contacts)) yield { field: "egress", message: "names other hosts than the events do" };
}
