import { formatBytes, type Cause, type Outcome } from "../contract";
import type { Policy } from "../policy/policy";
import type { Recording } from "../store/recording";
import { chooseArtifacts } from "./artifacts";
import { collect, type Collected } from "./collect";
import type { Payload } from "./payload";
import type { Sandbox } from "./sandbox";
import { fileInfo } from "./sandbox-file";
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

export interface Leavings {
  recording: Recording;
  sandbox: Sandbox;
  payload: Payload;
  turn: WorkspaceTurn | null;
  outcome: Outcome;
}

/** Records what the program left in its folder as artifacts, and as its workspace's next state. */
export async function keepFiles(
  { recording, sandbox, payload, turn, outcome }: Leavings,
  policy: Policy,
): Promise<void> {
  const sizes = payload.files.map(({ content }) => content.length);
  const wanted = Math.max(policy.artifacts.maxBytes, turn ? policy.workspaces.maxBytes : 0);
  // Unchanged inputs are read back too, and so are files that then turn out to be past the caps.
  const mostBytes = sizes.reduce((sum, size) => sum + size, 3 * wanted);
  const collected = await collect(sandbox.holder.channel, Math.max(wanted, ...sizes), mostBytes);
  const { artifacts, omitted } = chooseArtifacts(collected, payload.files, policy.artifacts);
  recording.addArtifacts(artifacts);
  recording.update({ artifacts: artifacts.map(fileInfo), artifactsOmitted: omitted });
  if (!turn) return;

  const { code } = payload;
  const files = collected.files.filter(({ path, content }) => path !== code?.path || !content.equals(code.content));
  const notSaved = whyNotWhole(outcome, collected, policy.workspaces.maxBytes) ?? (await turn.save(files));
  if (!notSaved) return;
  recording.update({ workspaceNotSaved: notSaved });
  recording.addEvent({ type: "notice", data: notSaved });
}
