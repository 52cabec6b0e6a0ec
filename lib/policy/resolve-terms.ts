import {
  formatLimit,
  LIMIT_NAMES,
  LimitproofError,
  LIMITS,
  type Caller,
  type LimitName,
  type Limits,
  type LimitValue,
  type ParsedRequest,
  type Profile,
} from "../contract";
import { REGISTRY } from "../limits/registry";
import type { Policy } from "./policy";

/** The terms on which a request runs: its profile, with the caller's changes. */
export interface Terms extends Pick<Profile, "limits" | "required" | "runtime" | "timeoutMs" | "maxOutputBytes"> {
  profile: Profile;
}

function loosens<N extends LimitName>(name: N, from: Limits, to: Limits): boolean {
  const [before, after] = [from[name], to[name]] as [LimitValue<N> | null, LimitValue<N> | null];
  return before !== null && (after === null || !REGISTRY[name].holds(before, after));
}

function authorise(caller: Caller, request: ParsedRequest, terms: Terms): void {
  const { profile, limits } = terms;
  const refuse = (message: string): never => {
    throw new LimitproofError("forbidden", message);
  };
  for (const name of LIMIT_NAMES.filter((candidate) => loosens(candidate, profile.limits, limits))) {
    const set = `limits.${name}: profile ${profile.name} sets ${formatLimit(name, profile.limits[name])}`;
    if (LIMITS[name].kind === "isolation")
      refuse(`${set}, and no request may loosen it; use a profile that allows this`);
    if (caller.scope !== "admin") refuse(`${set}, and this token may only tighten it`);
  }
  if (caller.scope === "admin") return;
  if (terms.timeoutMs > profile.timeoutMs) refuse(`timeoutMs: this token may ask for at most ${profile.timeoutMs}`);
  if (request.allowUnenforced.length > 0) refuse("allowUnenforced: this token may not waive limits; ask an admin");
}

/** Applies a request to its profile. `caller` is null for limitproof's own loads, which may lift any limit. */
export function resolveTerms(policy: Policy, request: ParsedRequest, caller: Caller | null): Terms {
  const profile = policy.profiles.find((candidate) => candidate.name === request.profile);
  if (!profile) {
    const names = policy.profiles.map((candidate) => candidate.name).join(", ");
    throw new LimitproofError("invalid-request", `profile: there is no "${request.profile}"; use one of: ${names}`);
  }

  const limits: Limits = { ...profile.limits, ...request.limits };
  if (limits.memory === null && limits.swap !== null) {
    // The engine bounds swap only together with memory.
    if (request.limits.swap != null) {
      throw new LimitproofError(
        "invalid-request",
        "limits.swap: needs a memory limit; set limits.memory, or leave swap out",
      );
    }
    limits.swap = null;
  }

  const terms: Terms = {
    profile,
    limits,
    required: profile.required.filter((name) => limits[name] !== null),
    runtime: profile.runtime,
    timeoutMs: request.timeoutMs ?? profile.timeoutMs,
    maxOutputBytes: profile.maxOutputBytes,
  };
  if (caller) authorise(caller, request, terms);
  return terms;
}
