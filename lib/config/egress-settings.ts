import { isIP } from "node:net";
import { z } from "zod";
import { isAddress, KIB, parseDestination, sizeInput } from "../contract";
import { DEFAULT_EGRESS_RULES, type EgressRules } from "../policy/egress-rules";

function isServer(text: string): boolean {
  const { host = "" } = parseDestination(text) ?? {};
  return isIP(text) !== 0 || (isAddress(host) && text.startsWith(`${host}:`));
}

export const egressSettings = z
  .strictObject({
    maxConnections: z.int().min(1, "must be 1 or more").max(512, "must be 512 or less").optional(),
    maxRequests: z.int().min(1, "must be 1 or more").optional(),
    maxTransfer: sizeInput("2g", KIB).optional().describe("Sent and received together"),
    resolver: z
      .string()
      .trim()
      .refine(isServer, 'must be the address of a DNS server; try "192.0.2.53" or "192.0.2.53:5353"')
      .optional()
      .describe("Resolves allowed names, in place of this host's own resolver"),
  })
  .describe("What one execution may do through its profile's allow-list");

export function buildEgressRules({ maxTransfer, ...rest }: z.infer<typeof egressSettings> = {}): EgressRules {
  return { ...DEFAULT_EGRESS_RULES, ...rest, maxBytes: maxTransfer ?? DEFAULT_EGRESS_RULES.maxBytes };
}
