import { isDeepStrictEqual } from "node:util";
import { factsOn, machineOf, type EngineFacts, type Host } from "../contract";
import type { Engine } from "../engine/engine";

/** One unbroken connection to an engine. A restart of the engine makes a new one. */
export class EngineConnection {
  /** The latest diagnosis of each host. An object is replaced only when it has changed, and verdicts then follow. */
  hosts: Host[] = [];

  constructor(
    readonly id: string,
    readonly name: string,
    /** The engine's other names, which grow in number as other addresses are found to lead to it. */
    readonly aliases: ReadonlySet<string>,
    readonly engine: Engine,
    /** Aborts when the engine stops answering, or limitproof stops. */
    readonly signal: AbortSignal,
  ) {}

  /** Nothing is known of a host that has joined since the last diagnosis. Another's could give a false verdict. */
  host(name: string): Host {
    const known = this.hosts.find((host) => host.name === name);
    if (known) return known;
    const unread = { checkedAt: "", chain: [], controllers: [], swapBytes: null, disks: [] };
    return { name, ...machineOf(this.engine.facts), readFrom: "engine", ...unread };
  }

  factsOn(hostName: string): EngineFacts {
    return factsOn(this.engine.facts, this.host(hostName));
  }

  /** Diagnoses the hosts again, and says whether anything has changed. */
  async diagnose(): Promise<boolean> {
    const [before, found] = [this.hosts, await this.engine.readHosts()];
    if (this.signal.aborted) return false;
    this.hosts = found.map((host) => {
      const known = before.find(({ name }) => name === host.name);
      if (known) known.checkedAt = host.checkedAt;
      return known && isDeepStrictEqual(known, host) ? known : host;
    });
    return before.length !== found.length || this.hosts.some((host) => !before.includes(host));
  }
}
