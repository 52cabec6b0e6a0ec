import { lookup, Resolver } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import { networkInterfaces } from "node:os";
import { isAddress, type Destination, type EgressRefusal } from "../contract";
import { decideAddresses } from "./addresses";
import { withoutBrackets, type UpstreamProxy } from "./upstream";

export type Resolve = (name: string) => Promise<string[]>;

/** How a destination is reached: through the operator's proxy, or at addresses that have been checked. */
export type Route = { upstream: UpstreamProxy } | { addresses: string[] };

export interface RouterOptions {
  hosts: readonly string[];
  resolve: Resolve;
  upstreamFor: (destination: Destination) => UpstreamProxy | null;
  /** Where limitproof itself answers: the port that it listens on, and its public name. */
  own: { ports: readonly number[]; names: readonly Destination[] };
}

const RESOLVER = { timeout: 2000, tries: 2 };

/** Resolves with a DNS server, or with null, as this host does. It throws if a name has no address. */
export function resolverAt(server: string | null): Resolve {
  if (server === null) return async (name) => (await lookup(name, { all: true })).map(({ address }) => address);
  const resolver = new Resolver(RESOLVER);
  resolver.setServers([server]);
  return async (name) => {
    const ipv4 = resolver.resolve4(name);
    const found = (await Promise.all([ipv4, resolver.resolve6(name)].map((answer) => answer.catch(() => [])))).flat();
    return found.length > 0 ? found : ipv4;
  };
}

/** Call it only for a destination that is listed: to look a name up is already to send it out. */
export async function routeTo(
  destination: Destination,
  { hosts, resolve, upstreamFor, own }: RouterOptions,
): Promise<Route | { refused: EgressRefusal }> {
  const { host, port } = destination;
  if (own.names.some((name) => name.host === host && name.port === port)) return { refused: "own-port" };
  const upstream = upstreamFor(destination);
  let addresses: string[];
  try {
    addresses = isAddress(host) ? [withoutBrackets(host)] : await resolve(host);
  } catch (error) {
    // Behind a company's proxy, often only that proxy can resolve outside names.
    if (upstream) return { upstream };
    throw error;
  }
  const interfaces = Object.values(networkInterfaces()).flatMap((each = []) => each.map(({ address }) => address));
  const decision = decideAddresses(hosts, { addresses, port }, { addresses: interfaces, ports: own.ports });
  if ("refused" in decision) return decision;
  // An upstream proxy resolves the name again, and could choose an address that was dropped here.
  if (upstream && !decision.inward && decision.addresses.length < addresses.length) {
    return { refused: "private-address" };
  }
  return upstream && !decision.inward ? { upstream } : { addresses: decision.addresses };
}

/** The name is not resolved again, so a second answer cannot lead elsewhere. The signal destroys the socket. */
export async function dial(destination: Destination, route: Route, signal: AbortSignal): Promise<Socket> {
  if ("upstream" in route) return route.upstream.tunnel(destination, signal);
  const checked = route.addresses.map((address) => ({ address, family: isIP(address) }));
  const lookup: LookupFunction = (_name, _options, answer) => process.nextTick(answer, null, checked);
  const [host, { port }] = [withoutBrackets(destination.host), destination];
  const socket = connect({ host, port, lookup, autoSelectFamily: true, allowHalfOpen: true, noDelay: true, signal });
  socket.on("error", () => {});
  await once(socket, "connect");
  return socket;
}
