import type { Duplex } from "node:stream";
import type { StartedSandbox } from "../engine/sandbox";

export type Exec = StartedSandbox["exec"];

/** Turns what a relay says into connections. The program can forge all of that, so each method throws at nonsense. */
export interface Carrier {
  /** Takes the relay's output. */
  read(bytes: Buffer): void;
  /** Resolves when the relay has answered. */
  ping(): Promise<void>;
  /** Destroys every connection. */
  close(): void;
}

export interface CarrierOptions {
  /** Connections past this many are reset unread. */
  maxOpen: number;
  /** Called for each connection that the relay announces, taken or not. It throws when there have been too many. */
  count: () => void;
  accept: (connection: Duplex) => void;
}
