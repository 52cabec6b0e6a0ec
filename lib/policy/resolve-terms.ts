import {
  formatLimit,
  formatList,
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
import { overCeiling } from "./ceilings";
import { imageMatches } from "./patterns";
import { permissionOf } from "./permissions";
import type { Policy } from "./policy";

/** The terms on which a request runs: its profile, with the caller's changes. */
export interface Terms extends Pick<Profile, "limits" | "required" | "runtime" | "timeoutMs" | "maxOutputBytes"> {
  profile: Profile;
}

function loosens<N extends LimitName>(name: N, from: Limits, to: Limits): boolean {
  const [before, after] = [from[name], to[name]] as [LimitValue<N> | null, LimitValue<N> | null];
  return before !== null && (after === null || !REGISTRY[name].holds(before, after));
}

function refuse(message: string): never {
  throw new LimitproofError("forbidden", message);
}

/** The profiles that a caller may run code under. */
export function profilesFor(policy: Policy, caller: Caller): Profile[] {
  return policy.profiles.filter(
    ({ name }) => caller.scope === "admin" || (policy.profileTokens.get(name)?.includes(caller.name) ?? true),
  );
}

function checkPermission(policy: Policy, caller: Caller, request: ParsedRequest, terms: Terms): void {
  const { profile, limits } = terms;
  const { waive, loosen } = permissionOf(policy.permissions, caller);
  if (!profilesFor(policy, caller).includes(profile)) {
    refuse(`profile: this token may not use ${profile.name}; ask an admin, or use another profile`);
  }
  for (const name of LIMIT_NAMES.filter((candidate) => loosens(candidate, profile.limits, limits))) {
    const set = `limits.${name}: profile ${profile.name} sets ${formatLimit(name, profile.limits[name])}`;
    if (LIMITS[name].kind === "isolation")
      refuse(`${set}, and no request may loosen it; use a profile that allows this`);
    if (!loosen.includes(name)) refuse(`${set}, and this token may only tighten it`);
  }
  if (terms.timeoutMs > profile.timeoutMs && !loosen.includes("timeout")) {
    refuse(`timeoutMs: this token may ask for at most ${profile.timeoutMs}`);
  }
  const denied = request.allowUnenforced.filter((name) => !waive.includes(name));
  if (denied.length > 0) {
    refuse(`allowUnenforced: this token may not waive ${formatList(denied)}; an admin can grant that in permissions`);
  }
}

function checkBounds({ ceilings, allowedImages }: Policy, { image }: ParsedRequest, terms: Terms): void {
  for (const [name, ceiling] of overCeiling(ceilings, terms.limits)) {
    refuse(`limits.${name}: this server's ceiling is ${formatLimit(name, ceiling)}; ask for that or less`);
  }
  if (terms.timeoutMs > (ceilings.timeoutMs ?? Infinity)) {
    refuse(`timeoutMs: this server's ceiling is ${ceilings.timeoutMs}; ask for that or less`);
  }
  if (!image || !allowedImages) return;
  const own = Object.values(terms.profile.images);
  if (!own.includes(image) && !allowedImages.some((pattern) => imageMatches(pattern, image))) {
    refuse(`image: ${image} is not allowed here; use one of: ${[...new Set([...allowedImages, ...own])].join(", ")}`);
  }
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
  if (caller) {
    checkPermission(policy, caller, request, terms);
    checkBounds(policy, request, terms);
  }
  return terms;
}
