import { formatList, hostsBeyond } from "../../contract";
import type { EvidenceSet } from "../evidence-set";
import type { Limit } from "../limit";
import { parseInterfaces, parseRoutedInterfaces } from "../parse/net";
import { UNKNOWN, UNLIMITED, value } from "../readings";

const NONE = { mode: "none" } as const;
/** A loaded tunnel module puts its idle device in every namespace. It has no underlay, so it leads nowhere. */
const IDLE_TUNNELS = /^(sit|tunl|gre|gretap|erspan|ip_vti|ip6_vti|ip6tnl|ip6gre)0$/;

/** The interfaces that could carry a packet out, or undefined when the kernel was not read. */
function waysOut(evidence: EvidenceSet): string[] | undefined {
  const devices = parseInterfaces(evidence.text("proc/net/dev") ?? "");
  // Every namespace has loopback, so a list without it is a failed read and not an empty network.
  if (!devices.includes("lo")) return undefined;
  const routed = parseRoutedInterfaces(
    evidence.text("proc/net/route") ?? "",
    evidence.text("proc/net/ipv6_route") ?? "",
  );
  const present = devices.filter((name) => !IDLE_TUNNELS.test(name));
  return [...new Set([...present, ...routed])].filter((name) => name !== "lo");
}

/** Whose network it has joined. Even one with only loopback has that owner's listeners on it. */
function borrowedFrom(evidence: EvidenceSet): string | null {
  return { own: null, host: "the host", "another's": "another container" }[evidence.record.namespace("net")];
}

export const network: Limit<"network"> = {
  reads: {
    proc: ["net/dev", "net/route", "net/ipv6_route"],
  },

  effective(evidence) {
    const interfaces = waysOut(evidence);
    if (interfaces === undefined) return UNKNOWN;
    return interfaces.length === 0 && !borrowedFrom(evidence) ? value(NONE) : UNLIMITED;
  },

  holds: (asked, effective) =>
    effective.mode === "none" || (asked.mode === "allow" && hostsBeyond(asked.hosts, effective.hosts).length === 0),
  means: () => "It has only loopback, and no route out.",

  // An observed container has no proxy, so under an expectation an allow-list demands only loopback.
  review(_evidence, ask) {
    if (ask?.by !== "request" || ask.value.mode !== "allow") return null;
    return { kind: "note", text: "The kernel holds that. limitproof holds the list: its proxy passes no other host." };
  },

  permits(evidence) {
    const owner = borrowedFrom(evidence);
    if (owner) return `It shares the network of ${owner}, and may reach whatever listens on its loopback.`;
    const names = waysOut(evidence)?.slice(0, 3) ?? [];
    return `It may reach whatever its network reaches${names.length > 0 ? `, through ${formatList(names)}` : ""}.`;
  },
};
