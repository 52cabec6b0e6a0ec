import { hasScope, type Allowance, type Caller } from "../contract";
import { permissionOf } from "./permissions";
import type { Policy } from "./policy";
import { otherImagesFor, profilesFor } from "./apply-policy";

export function allowanceOf(policy: Policy, caller: Caller): Allowance {
  const { ceilings, artifacts, workspaces, repls, rateLimit } = policy;
  const running = hasScope(caller, "run")
    ? {
        profiles: profilesFor(policy, caller),
        images: otherImagesFor(policy, caller),
        ...permissionOf(policy.permissions, caller),
      }
    : { profiles: [], images: [], waive: [], loosen: [] };
  return { ...running, ceilings, artifacts, workspaces, repls, rateLimit };
}
