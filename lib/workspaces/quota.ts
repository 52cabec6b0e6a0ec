import { formatBytes, KIB, plural, type Cause, type Workspace } from "../contract";
import type { Policy } from "../policy/policy";

type Size = Pick<Workspace, "fileCount" | "sizeBytes">;

/** Names and rows take room too, or a token could keep any number of empty files. */
const cost = ({ fileCount, sizeBytes }: Size): number => sizeBytes + (fileCount + 1) * KIB;

/** Why a workspace of this size cannot be kept beside its token's others, or null. */
export function overQuota(size: Size, others: Size[], rules: Policy["workspaces"]): Cause | null {
  const over = (problem: string, remedy: string): Cause => ({
    code: "workspace-full",
    message: `${problem}, so the workspace keeps its earlier files. ${remedy}`,
  });
  const tidy = "Have the step delete what later steps do not need.";
  if (size.sizeBytes > rules.maxBytes) {
    return over(
      `This step left ${formatBytes(size.sizeBytes)}, over the quota of ${formatBytes(rules.maxBytes)}`,
      tidy,
    );
  }
  if (size.fileCount > rules.maxFiles) {
    return over(
      `This step left ${plural(size.fileCount, "file")}, over the quota of ${plural(rules.maxFiles, "file")}`,
      tidy,
    );
  }
  if ([size, ...others].reduce((sum, each) => sum + cost(each), 0) > rules.maxBytesPerToken) {
    const problem = `This token's workspaces would pass ${formatBytes(rules.maxBytesPerToken)} together`;
    return over(problem, "Delete those that are done with.");
  }
  return null;
}
