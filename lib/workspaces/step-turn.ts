import type { Cause } from "../contract";
import { contentsFrom, sentEntries } from "../runner/folder/sent-files";
import type { SentFile, WorkspaceTurn } from "../runner/workspace-turn";
import { withFiles } from "../store/folder-entry";
import type { Recorder } from "../store/recorder";
import type { Recording } from "../store/recording";
import type { OpenWorkspace, OverQuota } from "./open-workspace";

const asCause = (over: OverQuota | null): Cause | null =>
  over && { code: "workspace-full", message: `${over.problem}, so it keeps its earlier files. ${over.remedy}` };

/** A workspace as one step uses it. The step's changes are stored with its result, so that a crash keeps both or neither. */
export async function stepTurn(
  workspace: OpenWorkspace,
  step: Recording,
  sent: readonly SentFile[],
  { workspaceChanges }: Recorder,
): Promise<WorkspaceTurn> {
  step.noteFiles({ workspaceStatus: workspace.status });
  workspaceChanges.set(step, { ...workspace.key, files: null });
  const { entries: files, contents } = await sentEntries(sent, workspace.entries);
  const entries = withFiles(workspace.entries, files);
  if (files.length > 0) await workspace.change(entries, contents);
  return {
    stored: workspace.entries,
    entries,
    contentsOf: contentsFrom(contents, workspace.contentsOf),
    storedContentsOf: workspace.contentsOf,
    refusal: async (found) => asCause(await workspace.overQuota(found)),
    save: async (next, bytes) =>
      asCause(await workspace.change(next, bytes, (change) => void workspaceChanges.set(step, change))),
  };
}
