import { LIMIT_NAMES, type LimitName } from "../../contract";
import { DOCKER_LIMITS } from "./binding";
import type { Settings, SettingsContext } from "./record";

function settingsOf<N extends LimitName>(name: N, context: SettingsContext): Settings {
  const value = context.limits[name];
  return value === null
    ? (DOCKER_LIMITS[name].liftedSettings?.(context) ?? {})
    : DOCKER_LIMITS[name].settings(value, context);
}

/** The part of a create or update request that asks for these limits. */
export function settingsFor(context: SettingsContext, names: readonly LimitName[] = LIMIT_NAMES): Required<Settings> {
  const merged: Required<Settings> = { User: "", HostConfig: {} };
  for (const { User, HostConfig = {} } of names.map((name) => settingsOf(name, context))) {
    merged.User = User ?? merged.User;
    for (const [field, value] of Object.entries(HostConfig)) {
      const earlier = merged.HostConfig[field];
      merged.HostConfig[field] = Array.isArray(earlier) ? (earlier as unknown[]).concat(value) : value;
    }
  }
  return merged;
}
