import type { EngineFacts, Host } from "../contract";
import type { Engine } from "../engine/engine";

export const OWNER_LABEL = "limitproof.owner";
export const SESSION_LABEL = "limitproof.session";

/** One unbroken connection to an engine. A restart of the engine makes a new one. */
export interface Session {
  readonly id: string;
  readonly name: string;
  readonly url: string;
  readonly engine: Engine;
  readonly facts: EngineFacts;
  /** The latest diagnosis. */
  host: Host;
  /** Aborts when the engine stops answering, or limitproof stops. */
  readonly signal: AbortSignal;
}
