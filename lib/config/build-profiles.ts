import { formatDuration, formatLimit, languageSchema, type Profile } from "../contract";
import { overCeiling, type Ceilings } from "../policy/ceilings";
import { DATA_PROFILE, dataProfile } from "../policy/data-profile";
import { DEFAULT_POLICY, type Policy } from "../policy/policy";
import { STRICT } from "../policy/strict";
import type { ProfileSetting } from "./config-schema";
import { SettingError } from "./setting-error";

interface Built {
  profile: Profile;
  tokens: string[] | undefined;
}

/** A built-in profile is lowered to the ceilings, where one that the operator wrote is a mistake to point out. */
function lowered(profile: Profile, ceilings: Ceilings): Profile {
  const over = overCeiling(ceilings, profile.limits);
  return {
    ...profile,
    description: over.length > 0 ? `The built-in ${profile.name}, lowered to the ceilings.` : profile.description,
    limits: { ...profile.limits, ...Object.fromEntries(over) },
    timeoutMs: Math.min(profile.timeoutMs, ceilings.timeoutMs ?? Infinity),
  };
}

function extend(name: string, base: Profile, setting: ProfileSetting, ceilings: Ceilings): Profile {
  const at = ["profiles", name];
  const limits = { ...base.limits, ...setting.limits };
  if (limits.memory === null) {
    if (setting.limits?.swap != null) throw new SettingError([...at, "limits", "swap"], "needs a memory limit");
    limits.swap = null;
  }
  for (const [limit, ceiling] of overCeiling(ceilings, limits)) {
    const problem = `is over ceilings.${limit}, ${formatLimit(limit, ceiling)}; lower it, or raise the ceiling`;
    throw new SettingError([...at, "limits", limit], problem);
  }
  const timeoutMs = setting.timeout ?? base.timeoutMs;
  if (ceilings.timeoutMs !== undefined && timeoutMs > ceilings.timeoutMs) {
    const problem = `is over ceilings.timeout, ${formatDuration(ceilings.timeoutMs)}; lower it, or raise the ceiling`;
    throw new SettingError([...at, "timeout"], problem);
  }
  const images = { ...base.images };
  for (const language of languageSchema.options) {
    images[language] = setting.images?.[language] ?? setting.image ?? images[language];
  }
  const changes = name === base.name ? `The built-in ${name}, as configured here.` : `Based on ${base.name}.`;
  return {
    ...base,
    name,
    description: setting.description ?? changes,
    images,
    runtime: setting.runtime === undefined ? base.runtime : setting.runtime,
    limits,
    required: setting.required ?? base.required,
    timeoutMs,
    maxOutputBytes: setting.maxOutput ?? base.maxOutputBytes,
  };
}

export function buildProfiles(
  written: Record<string, ProfileSetting>,
  ceilings: Ceilings,
): Pick<Policy, "profiles" | "profileTokens"> {
  const settings = new Map(Object.entries(written));
  const builtIn = new Map(DEFAULT_POLICY.profiles.map((profile) => [profile.name, lowered(profile, ceilings)]));
  const names = [...new Set([...builtIn.keys(), ...settings.keys()])];

  const build = (name: string, children: string[]): Built => {
    const setting = settings.get(name);
    const own = builtIn.get(name);
    const parent = setting?.extends ?? (own ? name : STRICT.name);
    const at = ["profiles", name, "extends"];
    if (!names.includes(parent)) {
      throw new SettingError(at, `there is no profile "${parent}"; use one of: ${names.join(", ")}`);
    }
    const path = [...children, name];
    const isRoot = own !== undefined && parent === name;
    if (!isRoot && path.includes(parent)) {
      throw new SettingError(at, `goes round in a circle: ${[...path, parent].join(" extends ")}`);
    }
    let base = isRoot ? { profile: own, tokens: undefined } : build(parent, path);
    if (isRoot && name === DATA_PROFILE) {
      const strict = build(STRICT.name, path);
      base = { ...strict, profile: lowered(dataProfile(strict.profile), ceilings) };
    }
    if (!setting) return base;
    return { profile: extend(name, base.profile, setting, ceilings), tokens: setting.tokens ?? base.tokens };
  };

  const built = names.map((name) => build(name, []));
  return {
    profiles: built.map(({ profile }) => profile),
    profileTokens: new Map(built.flatMap(({ profile, tokens }) => (tokens ? [[profile.name, tokens]] : []))),
  };
}
