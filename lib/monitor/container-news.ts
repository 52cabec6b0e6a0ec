import { EventEmitter } from "node:events";
import type { ContainerRecord } from "../engine/container";
import type { Recording } from "../store/recording";
import type { EngineConnection } from "./engine-connection";
import type { LiveSandbox } from "./live-sandbox";

export interface RunStart {
  sandbox: LiveSandbox;
  recording: Recording;
  /** Null if the container was gone before it could be read. */
  record: ContainerRecord | null;
  /** False when it was already running. */
  seenFromStart: boolean;
  /** An earlier connection or server watched this same run. */
  resumed: boolean;
}

export interface RunEnd {
  /** Read after the end, so it may show the next run. */
  record: ContainerRecord | null;
  /** Whether someone asked for the end. Null if the end was not seen. */
  asked: boolean | null;
  /** When the engine announced the end, by which time it had logged all of the run's output. */
  announcedAt: Date | null;
}

/** What the collectors of every engine learn of other people's containers, running or not. */
export class ContainerNews extends EventEmitter<{
  started: [RunStart];
  /** Its recording is finished by now. */
  ended: [LiveSandbox, RunEnd];
  stopped: [EngineConnection, containerId: string];
  removed: [EngineConnection, containerId: string];
  /** A container that has no process, and did not exit cleanly. */
  found: [EngineConnection, ContainerRecord];
  /** Every container that the engine had at a time. */
  listed: [EngineConnection, containerIds: ReadonlySet<string>, at: number];
}> {}
