import ipaddr from "ipaddr.js";
import { isListed, parseDestination, type EgressRefusal } from "../contract";

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** Azure serves a machine's secrets from this one, which no registry of address ranges marks. */
const AZURE_PLATFORM = "168.63.129.16";
const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");
const NAT64 = ipaddr.parseCIDR("64:ff9b::/96");

/** The machine that limitproof runs on. */
export interface OwnHost {
  addresses: readonly string[];
  ports: readonly number[];
}

export type AddressDecision =
  | { refused: Extract<EgressRefusal, "private-address" | "own-port"> }
  /** `inward` says that the list names one of them as a private address, which no upstream proxy could reach. */
  | { addresses: string[]; inward: boolean };

/** A mapped or NAT64 address leads to the IPv4 address inside it, and so is judged as that. */
function unwrapped(text: string): Address {
  const address = ipaddr.process(text.replace(/%.*/, ""));
  const translated = address.kind() === "ipv6" && address.match(NAT64);
  return translated ? ipaddr.fromByteArray(address.toByteArray().slice(-4)) : address;
}

function isPublic(address: Address): boolean {
  if (address.range() !== "unicast") return false;
  return address.kind() === "ipv6" ? address.match(GLOBAL_IPV6) : address.toString() !== AZURE_PLATFORM;
}

/** Which of the addresses that a listed host stands for may be dialled. The caller must dial no other. */
export function decideAddresses(
  hosts: readonly string[],
  { addresses, port }: { addresses: readonly string[]; port: number },
  own: OwnHost,
): AddressDecision {
  const ownAddresses = new Set(own.addresses.map((text) => unwrapped(text).toString()));
  const judged = addresses.map((text) => {
    const address = unwrapped(text);
    const isOwn = ["loopback", "unspecified"].includes(address.range()) || ownAddresses.has(address.toString());
    const literal = parseDestination(text.includes(":") ? `[${text}]` : text, port);
    return {
      text,
      inward: isOwn || !isPublic(address),
      listed: literal !== null && isListed(hosts, literal),
      ownPort: isOwn && own.ports.includes(port),
    };
  });
  if (judged.some(({ ownPort }) => ownPort)) return { refused: "own-port" };
  const passed = judged.filter(({ inward, listed }) => listed || !inward);
  if (passed.length === 0) return { refused: "private-address" };
  return { addresses: passed.map(({ text }) => text), inward: passed.some(({ inward }) => inward) };
}
