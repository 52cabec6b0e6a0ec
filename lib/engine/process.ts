import type { Writable } from "node:stream";

export type OutputListener = (stream: "stdout" | "stderr", bytes: Buffer) => void;

/** The standard streams of a process in a container. */
export interface Streams {
  /** Never end it: a Windows named pipe that is half closed drops the output. */
  readonly stdin: Writable;
  /** Starts the output flowing. Call it once. */
  read(listener: OutputListener): void;
  /** Resolves when the output has ended, or the connection has. */
  readonly closed: Promise<void>;
  close(): void;
}

export interface Process extends Streams {
  /** Holds its output back, or lets it flow again. What has already been read still comes. */
  setPaused(paused: boolean): void;
  /** Its number on the engine's host, or 0 if the engine does not say. */
  hostPid(): Promise<number>;
  /** Waits for its end. Null if the engine no longer knows it. */
  exitCode(): Promise<number | null>;
}
