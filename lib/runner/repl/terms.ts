import { isDeepStrictEqual } from "node:util";
import { LimitproofError, type ParsedRequest } from "../../contract";

const FIELDS = ["language", "workspace", "image", "engine", "profile", "limits", "allowUnenforced"] as const;

/** The fields of a first step that hold for its interpreter's whole life. */
export type Terms = Pick<ParsedRequest, (typeof FIELDS)[number]>;

export function termsOf(request: ParsedRequest): Terms {
  return Object.fromEntries(FIELDS.map((field) => [field, request[field]])) as Terms;
}

/**
 * A step, with the REPL's terms for the fields that it left out. It may change them only if `canChange`, when there is
 * no interpreter to contradict.
 */
export function withTerms(
  request: ParsedRequest,
  given: readonly string[],
  terms: Terms,
  canChange: boolean,
): ParsedRequest {
  const named = FIELDS.filter((field) => given.includes(field) && !isDeepStrictEqual(request[field], []));
  const step = { ...request, ...terms, ...Object.fromEntries(named.map((field) => [field, request[field]])) };
  // Another profile has limits of its own.
  step.limits = { ...(step.profile === terms.profile && terms.limits), ...request.limits };
  const changed = FIELDS.find((field) => !isDeepStrictEqual(step[field], terms[field]));
  if (!changed || canChange) return step;
  const had = terms[changed] === undefined ? "none" : JSON.stringify(terms[changed]);
  throw new LimitproofError(
    "conflict",
    `${changed}: REPL ${request.repl} was started with ${had}, and keeps that; leave it out, end the REPL, or use another name`,
  );
}
