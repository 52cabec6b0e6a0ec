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
  /** The settings that it was given, which the engine's binding of each limit reads. */
  evidence: RawEvidence[];
}

export type ContainerEvent = { containerId: string; at: Date; maker: Maker | null } & (
  | { type: "created" }
  /** It names the container, which may be gone before its record can be read. */
  | ({ type: "started" } & Pick<ContainerRecord, "name" | "image" | "labels">)
  /** Its name or its limits are new. */
  | { type: "changed" }
  /** Another process is started in it, such as a health check. */
  | { type: "exec" }
  | { type: "oom" }
  | { type: "signalled"; signal: number }
  | { type: "ended"; exitCode: number | null }
);

export interface StatsReading {
  counters: Counters;
  /** The limits that the engine has read from the kernel, if it passes any on. */
  evidence: RawEvidence[];
}
