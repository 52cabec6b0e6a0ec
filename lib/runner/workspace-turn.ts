import type { Cause } from "../contract";
import type { SandboxFile } from "./sandbox-file";

/** One step's hold on a workspace. The next step waits until `close`. */
export interface WorkspaceTurn {
  files: SandboxFile[];
  /** Replaces the workspace's files, or says why it keeps the earlier ones. */
  save: (files: SandboxFile[]) => Promise<Cause | null>;
  close: () => void;
}

export type OpenWorkspace = (caller: string, name: string) => Promise<WorkspaceTurn>;
