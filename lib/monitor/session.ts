import type { EngineFacts, Host } from "../contract";
import type { Engine } from "../engine/engine";

export const OWNER_LABEL = "limitproof.owner";
export const SESSION_LABEL = "limitproof.session";

/** One unbroken connection to an engine. A restart of the engine makes a new one. */
export interface Session {
  readonly id: string;
  readonly name: string;
  /** The engine's other names, which grow in number as other addresses are found to lead to it. */
  readonly aliases: ReadonlySet<string>;
  readonly url: string;
  /** The labels that mark a container as this server's, and as made through this connection. */
  readonly labels: Record<string, string>;
  readonly engine: Engine;
  readonly facts: EngineFacts;
  /** The latest diagnosis. */
  host: Host;
  /** Aborts when the engine stops answering, or limitproof stops. */
  readonly signal: AbortSignal;
}
