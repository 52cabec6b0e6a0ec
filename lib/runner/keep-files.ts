import type { Outcome } from "../contract";
import type { Policy } from "../policy/policy";
import type { Recording } from "../store/recording";
import { chooseArtifacts } from "./artifacts";
import { collect } from "./collect";
import type { Payload } from "./payload";
import type { Sandbox } from "./sandbox";
import { fileInfo } from "./sandbox-file";
import type { WorkspaceTurn } from "./workspace-turn";

const CUT_SHORT = {
  code: "workspace-unchanged",
  message: "This step was cut short, or not all of its files could be read, so the workspace keeps its earlier files.",
};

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
  const whole =
    outcome === "exited" && collected.complete && collected.skipped.every(({ why }) => why === "not-regular");
  const files = collected.files.filter(({ path, content }) => path !== code?.path || !content.equals(code.content));
  const notSaved = whole ? await turn.save(files) : CUT_SHORT;
  if (!notSaved) return;
  recording.update({ workspaceNotSaved: notSaved });
  recording.addEvent({ type: "notice", data: notSaved });
}
