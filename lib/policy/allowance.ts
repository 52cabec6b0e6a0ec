import { hasScope, type Allowance, type Caller } from "../contract";
import { permissionOf } from "./permissions";
import type { Policy } from "./policy";
import { profilesFor } from "./resolve-terms";

export function allowanceOf(policy: Policy, caller: Caller): Allowance {
  const { ceilings, artifacts, workspaces, rateLimit } = policy;
  const running = hasScope(caller, "run")
    ? { profiles: profilesFor(policy, caller), ...permissionOf(policy.permissions, caller) }
    : { profiles: [], waive: [], loosen: [] };
  return { ...running, ceilings, artifacts, workspaces, rateLimit };
}
