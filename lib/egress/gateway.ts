import { parseDestination, type Destination, type Limits } from "../contract";
import type { StartedSandbox } from "../engine/sandbox";
import type { EgressRules } from "../policy/egress-rules";
import { Egress } from "./egress";
import { resolverAt, type Resolve } from "./router";
import { upstreamFrom } from "./upstream";

function destinationOf(url: string): Destination | null {
  const { host, protocol } = new URL(url);
  return parseDestination(host, protocol === "https:" ? 443 : 80);
}

/** Gives each sandbox that has an allow-list its way out. */
export class EgressGateway {
  private readonly own = { ports: [] as number[], names: [] as Destination[] };

  constructor(
    private readonly rules: EgressRules,
    private readonly env: Record<string, string | undefined> = process.env,
    private readonly resolve: Resolve = resolverAt(rules.resolver),
  ) {}

  /** Keeps every sandbox from limitproof's own port and public name, whatever its list says. */
  shield(url: string, publicUrl?: string | null): void {
    const [listening, named] = [destinationOf(url), publicUrl && destinationOf(publicUrl)];
    if (listening) this.own.ports.push(listening.port);
    if (named) this.own.names.push(named);
  }

  /** Starts the relay, or throws a RunFailure with the cause. Null for a sandbox that has no allow-list. */
  async open(sandbox: Pick<StartedSandbox, "exec">, network: Limits["network"]): Promise<Egress | null> {
    if (network?.mode !== "allow") return null;
    const { rules, resolve, own } = this;
    const options = { hosts: network.hosts, resolve, upstreamFor: upstreamFrom(this.env), own };
    const egress = new Egress((argv) => sandbox.exec(argv), options, rules);
    await egress.startRelay();
    return egress;
  }
}
