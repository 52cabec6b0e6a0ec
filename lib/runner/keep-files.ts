import { formatBytes, type Cause, type FileInfo, type Outcome } from "../contract";
import { scratchFileCap } from "../limits/each/tmpfs";
import type { Policy } from "../policy/policy";
import type { Recording } from "../store/recording";
import { chooseArtifacts } from "./artifacts";
import { collect, type Collected } from "./collect";
import type { PreparedSandbox } from "./prepared-sandbox";
import { fileInfo, isUnchanged } from "./sandbox-file";
import type { WorkspaceTurn } from "./workspace-turn";

/** Why what was collected is not the whole of a finished step's files, or null. */
function whyNotWhole(outcome: Outcome, { complete, skipped }: Collected, quotaBytes: number): Cause | null {
  const cause = (code: string, problem: string): Cause => ({
    code,
    message: `${problem}, so the workspace keeps its earlier files.`,
  });
  if (outcome !== "exited") return cause("workspace-unchanged", "This step was cut short");
  const large = skipped.find(({ why }) => why === "too-large");
  if (large) {
    const name = JSON.stringify(large.path.slice(0, 100));
    return cause("workspace-full", `${name} alone is over the quota of ${formatBytes(quotaBytes)}`);
  }
  if (complete && skipped.every(({ why }) => why === "not-regular")) return null;
  return cause("workspace-unchanged", "Not all of this step's files could be read");
}

/** The kernel's error at the cap on files is "No space left on device", which misleads when there is space. */
export function fileCapCause({ atFileCap: [folder] }: Collected, scratchBytes: number | null): Cause | null {
  if (folder === undefined || scratchBytes === null) return null;
  const cap = scratchFileCap(scratchBytes).toLocaleString("en");
  return {
    code: "file-cap",
    message: `It filled ${folder} to its cap of ${cap} files and folders, which grows with limits.tmpfs.`,
  };
}

/** What went into a sandbox, without the contents. */
export interface Delivered {
  /** The code's own file among them. */
  files: FileInfo[];
  codePath: string | null;
}

export interface KeepFilesOptions {
  recording: Recording;
  sandbox: PreparedSandbox;
  delivered: Delivered;
  turn: WorkspaceTurn | null;
  outcome: Outcome;
}

/** Records what the program left in its folder as artifacts, and as its workspace's next state. */
export async function keepFiles(
  { recording, sandbox, delivered, turn, outcome }: KeepFilesOptions,
  policy: Policy,
): Promise<Collected> {
  const sizes = delivered.files.map(({ sizeBytes }) => sizeBytes);
  const wanted = Math.max(policy.artifacts.maxBytes, turn ? policy.workspaces.maxBytes : 0);
  // Unchanged inputs are read back too, and so are files that then turn out to be past the caps.
  const mostBytes = sizes.reduce((sum, size) => sum + size, 3 * wanted);
  const collected = await collect(sandbox.holder.channel, Math.max(wanted, ...sizes), mostBytes);
  const { artifacts, omitted } = chooseArtifacts(collected, delivered.files, policy.artifacts);
  recording.addArtifacts(artifacts);
  recording.noteFiles({ artifacts: artifacts.map(fileInfo), artifactsOmitted: omitted });
  if (!turn) return collected;

  const code = delivered.files.find(({ path }) => path === delivered.codePath);
  const files = collected.files.filter((file) => file.path !== code?.path || !isUnchanged(file, code));
  const notSaved = whyNotWhole(outcome, collected, policy.workspaces.maxBytes) ?? (await turn.save(files));
  if (notSaved) {
    recording.noteFiles({ workspaceNotSaved: notSaved });
    recording.addEvent({ type: "notice", data: notSaved });
  }
  return collected;
}
