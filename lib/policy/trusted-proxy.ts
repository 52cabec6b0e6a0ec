import type { Scope } from "../contract";

/** An authenticating proxy whose word on who a user is gets believed. Header names are in lower case. */
export interface TrustedProxy {
  /** In CIDR notation. */
  ranges: string[];
  secret: string | null;
  userHeader: string;
  groupsHeader: string | null;
  /** By name in lower case. `*` stands for every user who has no entry. */
  users: ReadonlyMap<string, Scope>;
  groups: ReadonlyMap<string, Scope>;
}
