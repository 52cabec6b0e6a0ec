import type { Cause } from "../contract";
import type { Recording } from "../store/recording";
import type { SandboxFile } from "./sandbox-file";

/** One step's hold on a workspace. The next step waits until it is disposed of. */
export interface WorkspaceHold extends Disposable {
  /** Apart from taking the hold, so that a step that still waits for a sandbox has no files in memory. */
  read: () => Promise<WorkspaceTurn>;
}

export interface WorkspaceTurn {
  files: SandboxFile[];
  /** Has these files stored together with the step's result, or says why the workspace keeps the earlier ones. */
  save: (files: SandboxFile[]) => Promise<Cause | null>;
}

/** Resolves once the steps that asked before have ended. The signal cancels the wait. */
export type HoldWorkspace = (step: Recording, name: string, signal: AbortSignal) => Promise<WorkspaceHold>;
