import { GIB } from "../contract";

/** What bounds one execution's use of an allow-list. */
export interface EgressRules {
  /** Open at once. */
  maxConnections: number;
  maxRequests: number;
  /** Sent and received together. */
  maxBytes: number;
  /** The DNS server that resolves allowed names, or null for this host's own resolver. */
  resolver: string | null;
}

export const DEFAULT_EGRESS_RULES: EgressRules = {
  maxConnections: 64,
  maxRequests: 10_000,
  maxBytes: 2 * GIB,
  resolver: null,
};
