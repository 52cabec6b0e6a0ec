import type { Cause, FileInfo } from "../contract";
import { scratchFileCap } from "../limits/each/tmpfs";
import type { Policy } from "../policy/policy";
import type { Recording } from "../store/recording";
import { chooseArtifacts } from "./artifacts";
import { collect, type Collected } from "./collect";
import type { PreparedSandbox } from "./prepared-sandbox";
import { fileInfo } from "./sandbox-file";

/** The kernel's error at the cap on files is "No space left on device", which misleads when there is space. */
function fileCapCause({ atFileCap: [folder] }: Collected, scratchBytes: number | null): Cause | null {
  if (folder === undefined || scratchBytes === null) return null;
  const cap = scratchFileCap(scratchBytes).toLocaleString("en");
  return {
    code: "file-cap",
    message: `It filled ${folder} to its cap of ${cap} files and folders, which grows with limits.tmpfs.`,
  };
}

/** Records what a program with no workspace left in its folder as artifacts. Returns a cause if it met the cap on files. */
export async function keepFiles(
  recording: Recording,
  { holder }: PreparedSandbox,
  delivered: FileInfo[],
  caps: Policy["artifacts"],
): Promise<Cause | null> {
  const { tmpfs, network } = recording.execution.request.limits;
  const sizes = delivered.map(({ sizeBytes }) => sizeBytes);
  // Unchanged inputs are read back too, and so are files that then turn out to be past the caps.
  const mostBytes = sizes.reduce((sum, size) => sum + size, 3 * caps.maxBytes);
  const skipPackages = network?.mode === "allow";
  const collected = await collect(holder.channel, Math.max(caps.maxBytes, ...sizes), mostBytes, skipPackages);
  const { artifacts, omitted } = chooseArtifacts(collected, delivered, caps);
  recording.addArtifacts(artifacts);
  recording.noteFiles({ artifacts: artifacts.map(fileInfo), artifactsOmitted: omitted });
  return fileCapCause(collected, tmpfs);
}
