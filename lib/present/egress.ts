import {
  formatBytes,
  formatDestination,
  formatList,
  formatSome,
  INVALID_HOST,
  plural,
  type EgressContact,
  type EgressEntry,
  type EgressRefusal,
  type ExecutionSummary,
  type Limits,
} from "../contract";

/** Each follows the name of the host. */
const REFUSALS: Record<EgressRefusal, string> = {
  "not-listed": "is not on the allow-list",
  "invalid-host": "is no valid name or address",
  "private-address": "resolves to a private address that is not listed itself",
  "own-port": "is limitproof's own port",
  "other-tls-name": "was named in a TLS handshake with another host",
  "connection-cap": "was past the cap on open connections",
  "request-cap": "was past the cap on requests",
  "transfer-cap": "was past the cap on bytes",
  "host-cap": "was past the cap on different hosts",
};

type Called = Pick<EgressContact, "host" | "port">;

export const formatCalled = (called: Called): string =>
  called.host === INVALID_HOST ? called.host : formatDestination(called);

export const describeRefusal = (called: Called, reason: EgressRefusal): string =>
  `${formatCalled(called)} ${REFUSALS[reason]}`;

export function describeContact({ reason, ...called }: EgressContact): string {
  return reason === null ? `Called ${formatCalled(called)}` : `Refused: ${describeRefusal(called, reason)}`;
}

/** What became of the calls to one host, to stand beside its name. */
export function describeResult({ reason, failure }: Pick<EgressEntry, "reason" | "failure">): string {
  if (reason !== null) return `It ${REFUSALS[reason]}.`;
  return failure === null ? "" : `A connection failed (${failure}).`;
}

/** Each host once, with a port only where that is not the web's. */
export function hostsOf(egress: readonly EgressEntry[], allowed: boolean): string[] {
  const chosen = egress.filter((entry) => entry.allowed === allowed);
  return [...new Set(chosen.map((entry) => ([80, 443].includes(entry.port) ? entry.host : formatCalled(entry))))];
}

/** An execution's summary, with the hosts that it was refused. */
export function withRefusedHosts(summary: string, egress: readonly EgressEntry[]): string {
  const refused = hostsOf(egress, false);
  if (refused.length === 0) return summary;
  return `${summary.replace(/\.$/, "")}. The proxy refused ${formatSome(refused)}.`;
}

/** What a model is told of a profile's network. */
export function networkForModels(network: Limits["network"]): string {
  if (network === null) return "network on";
  if (network.mode === "none") return "no network";
  return `network only to ${formatList(network.hosts)}, through the proxy in HTTPS_PROXY, which pip, npm and HTTP clients use by themselves`;
}

const TOLD_HOSTS = 8;

/** What a model is told of the hosts that its code called, a line each. Every client words a refusal differently. */
export function egressForModels({
  egress,
  request: { limits },
}: Pick<ExecutionSummary, "request" | "egress">): string[] {
  if (limits.network?.mode !== "allow") return [];
  const called = egress
    .filter(({ allowed }) => allowed)
    .map((entry) => {
      const failed = entry.failure === null ? "" : `, a connection failed with ${entry.failure}`;
      return `${formatCalled(entry)} (${plural(entry.requests, "request")}, ${formatBytes(entry.bytesIn)} received${failed})`;
    });
  const refused = egress.flatMap(({ reason, ...entry }) => (reason === null ? [] : describeRefusal(entry, reason)));
  const unlisted = egress.some(({ reason }) => reason === "not-listed");
  return [
    called.length > 0 && `Called: ${formatSome(called, TOLD_HOSTS)}.`,
    refused.length > 0 && `Refused: ${formatSome(refused, TOLD_HOSTS)}.`,
    unlisted &&
      `A retry will be refused too. Use only ${formatList(limits.network.hosts)}, or ask the user to have an admin add the host to the profile.`,
  ].filter((line) => line !== false);
}
