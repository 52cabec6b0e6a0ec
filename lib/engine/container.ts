import type { Counters } from "../kernel/counters";
import type { RawEvidence } from "../kernel/source";

/** The limitproof server that made a container, and the connection through which it did. */
export interface Maker {
  instanceId: string;
  connectionId: string;
}

/** What an engine says of one container at one moment. Times are ISO 8601, and null until they have come. */
export interface ContainerRecord {
  id: string;
  name: string;
  /** The name of the engine's host that it runs on. */
  host: string;
  image: string;
  imageId: string;
  labels: Record<string, string>;
  command: string[];
  envNames: string[];
  runtime: string | null;
  /** Its output is one terminal's, with no stderr of its own. */
  tty: boolean;
  /** Its IPv4 address on a network that other containers share. */
  address: string | null;
  maker: Maker | null;
  /** It has a process now. One that waits to be restarted has none. */
  running: boolean;
  /** The number of its first process on its host. */
  pid: number;
  createdAt: string;
  startedAt: string | null;
  finishedAt: string | null;
  exitCode: number;
  oomKilled: boolean;
  /** Why the engine could not start it. */
  startError: string | null;
  paused: boolean;
  /** Null if it has no health check. `output` is the last check's. */
  health: { status: "starting" | "healthy" | "unhealthy"; output: string } | null;
  restart: {
    when: "never" | "on-failure" | "always";
    /** How often the engine has started it again by itself, and how often it will at most. */
    count: number;
    most: number;
    /** It has ended, and the engine is about to start it again. */
    waiting: boolean;
  };
  /** The engine removes it when it ends. */
  autoRemove: boolean;
  /** Someone's terminal or pipe is attached to its input for as long as it runs. */
  interactive: boolean;
  /** Its network interfaces are its own, so their counters are its traffic. */
  ownNetwork: boolean;
  /** The settings that it was given, which the engine's binding of each limit reads. */
  evidence: RawEvidence[];
}

export type ContainerEvent = { containerId: string; at: Date; maker: Maker | null } & (
  | { type: "created" }
  /** It names the container, which may be gone before its record can be read. */
  | ({ type: "started" } & Pick<ContainerRecord, "name" | "host" | "image" | "labels">)
  /** Its name, its limits or its health are new, or it was paused or resumed. */
  | { type: "changed" }
  /** Another process is started in it, such as a health check. */
  | { type: "exec" }
  | { type: "oom" }
  | { type: "signalled"; signal: number }
  | { type: "ended"; exitCode: number | null }
  /** Someone has stopped it. This follows its end, and also comes for one that waited to be restarted. */
  | { type: "stopped" }
  | { type: "removed" }
);

export interface StatsReading {
  counters: Counters;
  /** The limits that the engine has read from the kernel, if it passes any on. */
  evidence: RawEvidence[];
}

export interface LogLine {
  at: string;
  stream: "stdout" | "stderr";
  text: string;
}

/** The engine takes the `last` lines of the whole log first, and applies the times to those. */
export interface LogRange {
  since?: Date;
  until?: Date;
  last?: number;
}
