import { LimitproofError } from "./error";
import type { ExecutionEvent } from "./event";
import type { ExecutionSummary } from "./execution";
import { NO_LIMITS } from "./limits";

/** Raise it when a release changes what is stored of an execution, or the rules by which a verdict is given. */
export const FORMAT_VERSION = 2;

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** `stored` with a value for each field that it lacks. Anything but an object is left for its reader to refuse. */
const filled = (stored: unknown, blanks: Fields): unknown => (isFields(stored) ? { ...blanks, ...stored } : stored);

/** `stored` with each of the named fields that it has passed through its function. */
function mapped(stored: unknown, changes: Record<string, (field: unknown) => unknown>): unknown {
  if (!isFields(stored)) return stored;
  const present = Object.entries(changes).filter(([name]) => name in stored);
  return { ...stored, ...Object.fromEntries(present.map(([name, change]) => [name, change(stored[name])])) };
}

const each =
  (change: (item: unknown) => unknown) =>
  (list: unknown): unknown =>
    Array.isArray(list) ? list.map(change) : list;

/** A limit that did not exist yet was not asked for. */
const upgradeLimits = (stored: unknown): unknown => filled(stored, NO_LIMITS);

function upgradeVerdict(stored: unknown): unknown {
  const expected = isFields(stored) && stored.askedBy === "expectation" ? stored.asked : null;
  return filled(stored, { expected, mayBeDropped: false });
}

/** Events carry no version of their own, so this changes nothing in one that is already current. */
export function upgradeEvent(stored: unknown): ExecutionEvent {
  const type = isFields(stored) && stored.type;
  const side = type === "verdict" ? upgradeVerdict : type === "limits-changed" ? upgradeLimits : null;
  const event = side ? mapped(stored, { data: (data) => mapped(data, { before: side, after: side }) }) : stored;
  return event as ExecutionEvent;
}

function fromFormat1(stored: Fields): unknown {
  const partial = stored.outcome === "interrupted" || stored.outcome === "unknown" || stored.state === "running";
  const host = stored.containerId && isFields(stored.engineFacts) ? stored.engineFacts.hostName : null;
  return mapped(filled(stored, { formatVersion: 1, host, workspaceStatus: null }), {
    request: (request) => mapped(request, { limits: upgradeLimits }),
    usage: (usage) => filled(usage, { partial }),
    verdicts: each(upgradeVerdict),
    events: each(upgradeEvent),
  });
}

/**
 * Gives an execution that any release stored or exported the shape that it would have today. It adds fields and changes
 * none: the record keeps its verdicts, and its `formatVersion`, which says by which rules they were given.
 */
export function upgrade<T extends ExecutionSummary = ExecutionSummary>(stored: unknown): T {
  if (!isFields(stored)) return stored as T;
  const version = stored.formatVersion ?? 1;
  if (typeof version === "number" && version > FORMAT_VERSION) {
    const message = `formatVersion: is ${version}, and this limitproof reads up to ${FORMAT_VERSION}; upgrade limitproof`;
    throw new LimitproofError("invalid-request", message);
  }
  const whole = "stdout" in stored ? { results: [], error: null } : {};
  return filled(version === 1 ? fromFormat1(stored) : stored, {
    repl: null,
    leftoverProcesses: 0,
    egress: [],
    ...whole,
  }) as T;
}
