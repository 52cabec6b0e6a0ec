import {
  formatLimit,
  formatList,
  formatSome,
  hostsBeyond,
  LIMIT_NAMES,
  LimitproofError,
  LIMITS,
  STARTER_IMAGE,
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

/** What the policy lets a request run under: its profile, with the caller's changes. */
export interface PolicyDecision extends Pick<
  Profile,
  "limits" | "required" | "runtime" | "timeoutMs" | "maxOutputBytes"
> {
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

/** The proxy dials from limitproof's own host, which even a connected sandbox cannot, so only a profile grants hosts. */
function checkHosts({ profile, limits: { network } }: PolicyDecision): void {
  if (network?.mode !== "allow") return;
  const granted = profile.limits.network?.mode === "allow" ? profile.limits.network.hosts : [];
  const beyond = hostsBeyond(granted, network.hosts);
  if (beyond.length === 0) return;
  const remedy = granted.length > 0 ? `ask for some of ${formatSome(granted)}` : "use a profile that lists hosts";
  refuse(`limits.network: profile ${profile.name} does not allow ${formatSome(beyond)}; ${remedy}`);
}

function checkPermission(policy: Policy, caller: Caller, request: ParsedRequest, decision: PolicyDecision): void {
  const { profile, limits } = decision;
  const { waive, loosen } = permissionOf(policy.permissions, caller);
  if (!profilesFor(policy, caller).includes(profile)) {
    refuse(`profile: this token may not use ${profile.name}; ask an admin, or use another profile`);
  }
  checkHosts(decision);
  for (const name of LIMIT_NAMES.filter((candidate) => loosens(candidate, profile.limits, limits))) {
    const set = `limits.${name}: profile ${profile.name} sets ${formatLimit(name, profile.limits[name])}`;
    if (LIMITS[name].kind === "isolation")
      refuse(`${set}, and no request may loosen it; use a profile that allows this`);
    if (!loosen.includes(name))
      refuse(`${set}, and this token may only tighten it; an admin can grant more in permissions`);
  }
  if (decision.timeoutMs > profile.timeoutMs && !loosen.includes("timeout")) {
    refuse(`timeoutMs: this token may ask for at most ${profile.timeoutMs}; an admin can grant more in permissions`);
  }
  const denied = request.allowUnenforced.filter((name) => !waive.includes(name));
  if (denied.length > 0) {
    refuse(`allowUnenforced: this token may not waive ${formatList(denied)}; an admin can grant that in permissions`);
  }
}

function checkBounds({ ceilings }: Policy, decision: PolicyDecision): void {
  for (const [name, ceiling] of overCeiling(ceilings, decision.limits)) {
    refuse(`limits.${name}: this server's ceiling is ${formatLimit(name, ceiling)}; ask for that or less`);
  }
  if (decision.timeoutMs > (ceilings.timeoutMs ?? Infinity)) {
    refuse(`timeoutMs: this server's ceiling is ${ceilings.timeoutMs}; ask for that or less`);
  }
}

/** Patterns for the images that a caller may name besides those of its profiles. */
export function otherImagesFor({ allowedImages }: Policy, { scope }: Caller): string[] {
  return allowedImages ?? (scope === "run" ? [] : ["*"]);
}

/** The starter is what runs in place of a profile's image that the engine lacks, so it counts as one of them. */
function profileImagesFor(policy: Policy, caller: Caller): string[] {
  const images = profilesFor(policy, caller).flatMap((profile) => Object.values(profile.images));
  return policy.allowedImages ? images : [...images, STARTER_IMAGE];
}

/** An image's name goes to a registry, and its files are open to the code, so naming one is a permission. */
export function mayNameImage(policy: Policy, caller: Caller, image: string): boolean {
  return (
    profileImagesFor(policy, caller).some((own) => own === image || `${own}:latest` === image) ||
    otherImagesFor(policy, caller).some((pattern) => imageMatches(pattern, image))
  );
}

function checkImage(policy: Policy, caller: Caller, { image }: ParsedRequest): void {
  if (!image || mayNameImage(policy, caller, image)) return;
  const allowed = [...new Set([...otherImagesFor(policy, caller), ...profileImagesFor(policy, caller)])].join(", ");
  refuse(
    `image: ${image} is not allowed here; use one of: ${allowed}. An admin can add it to allowedImages in the policy file`,
  );
}

/** Applies a request to its profile. `caller` is null for limitproof's own loads, which may lift any limit. */
export function applyPolicy(policy: Policy, request: ParsedRequest, caller: Caller | null): PolicyDecision {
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

  const decision: PolicyDecision = {
    profile,
    limits,
    required: profile.required.filter((name) => limits[name] !== null),
    runtime: profile.runtime,
    timeoutMs: request.timeoutMs ?? profile.timeoutMs,
    maxOutputBytes: profile.maxOutputBytes,
  };
  if (caller) {
    checkPermission(policy, caller, request, decision);
    checkBounds(policy, decision);
    checkImage(policy, caller, request);
  }
  return decision;
}
