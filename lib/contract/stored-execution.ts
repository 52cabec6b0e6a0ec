import { LimitproofError } from "./error";
import type { ExecutionEvent } from "./event";
import type { ExecutionSummary } from "./execution";

/** Raise it when a release changes what is stored of an execution, or the rules by which a verdict is given. */
export const FORMAT_VERSION = 2;

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** `stored` with a value for each field that it lacks. Anything but an object is left for its reader to refuse. */
const filled = (stored: unknown, blanks: Fields): unknown => (isFields(stored) ? { ...blanks, ...stored } : stored);

/** Events carry no version of their own, so this changes nothing in one that is already current. */
export function upgradeEvent(stored: unknown): ExecutionEvent {
  return stored as ExecutionEvent;
}

function fromFormat1(stored: Fields): unknown {
  return filled(stored, { formatVersion: 1, workspaceStatus: null });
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
  return (version === 1 ? fromFormat1(stored) : stored) as T;
}
