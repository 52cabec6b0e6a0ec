import { MIB, type Limits, type Profile } from "../contract";
import { STRICT } from "./strict";

/** What rules can match an observed container on. */
export interface ContainerIdentity {
  engine: string;
  name: string;
  image: string;
  labels: Record<string, string>;
}

export interface Policy {
  profiles: Profile[];
  /** Executions that may run at once, on each engine. */
  concurrency: number;
  /** Executions that may wait for their turn, on each engine. */
  queueLength: number;
  pool: {
    /** Warm sandboxes kept on each engine; 0 turns the pool off. */
    size: number;
    idleMs: number;
  };
  artifacts: { maxFiles: number; maxBytes: number };
  /** The size of each workspace, and how long an unused one is kept. */
  workspaces: { maxBytes: number; idleMs: number };
  /** The limits that an observed container should have, or null if nothing is expected of it. */
  expectedLimits: (container: ContainerIdentity) => Limits | null;
  /** How much of an observed container's output to keep; 0 for none. */
  observedOutputBytes: (container: ContainerIdentity) => number;
}

export const DEFAULT_POLICY: Policy = {
  profiles: [STRICT],
  concurrency: 8,
  queueLength: 100,
  pool: { size: 4, idleMs: 5 * 60_000 },
  artifacts: { maxFiles: 100, maxBytes: 16 * MIB },
  workspaces: { maxBytes: 8 * MIB, idleMs: 24 * 60 * 60_000 },
  expectedLimits: () => null,
  observedOutputBytes: () => 0,
};
