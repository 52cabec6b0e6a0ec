import type { LimitName, Limits } from "../contract";
import type { ContainerRecord } from "./container";
import type { Process, Streams } from "./process";

export const WORKING_FOLDER = "/tmp";

export interface Image {
  id: string;
  /** The folders that it declares as volumes. */
  volumes: string[];
  /** The variables that it sets, as NAME=VALUE. */
  env?: string[];
}

/** What a sandbox is made from. Two with the same spec can stand in for each other. */
export interface SandboxSpec {
  image: Image;
  limits: Limits;
  runtime: string | null;
  /** The name of the host that it must run on. Without one, the engine chooses. */
  host?: string;
}

/** A container whose first process is `sh`, reading commands from its standard input. It ends when that input does. */
export interface StartedSandbox {
  containerId: string;
  shell: Streams;
  /** Null if the container has already ended. */
  record: Promise<ContainerRecord | null>;
  /** Starts a process with the rights that the program will have. */
  exec(argv: string[]): Promise<Process>;
  /** Such a process cannot open the shell's streams or replace its tools, and so cannot forge what the shell reports. */
  shellIsIsolated: boolean;
  /** The limits that the engine rejected or dropped, each with its own words. */
  refusals: ReadonlyMap<LimitName, string>;
  /** Files that the engine has mounted, with the content that they must show inside if the sandbox is to be used. */
  mounted: ReadonlyMap<string, string>;
  /** Resolves once the container is gone, or cannot be removed. */
  remove(): Promise<void>;
}
