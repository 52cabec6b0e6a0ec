import { LIMIT_NAMES, LIMITS, type Caller, type LimitName } from "../contract";

/** What a request may ask more of than its profile gives. Isolation is loosened only by a profile. */
export type Loosenable = LimitName | "timeout";
export const LOOSENABLE: Loosenable[] = [...LIMIT_NAMES.filter((name) => LIMITS[name].kind === "resource"), "timeout"];

export interface Permission {
  /** The limits that it may name in `allowUnenforced`. */
  waive: LimitName[];
  loosen: Loosenable[];
}

export interface Permissions {
  admin: Permission;
  run: Permission;
  /** By the token's name. What is given here replaces what its scope has. */
  tokens: ReadonlyMap<string, Partial<Permission>>;
}

export const DEFAULT_PERMISSIONS: Permissions = {
  admin: { waive: LIMIT_NAMES, loosen: LOOSENABLE },
  run: { waive: [], loosen: [] },
  tokens: new Map(),
};

export function permissionOf(permissions: Permissions, caller: Caller): Permission {
  return { ...permissions[caller.scope === "admin" ? "admin" : "run"], ...permissions.tokens.get(caller.name) };
}
