import { isDeepStrictEqual } from "node:util";
import type { Host } from "../contract";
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

  /** The first host stands in where no name is known, as for a container that was gone before it could be read. */
  host(name?: string): Host {
    return (this.hosts.find((host) => host.name === name) ?? this.hosts[0]) as Host;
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
