import { formatBytes, KIB, plural, type Workspace } from "../contract";
import type { Policy } from "../policy/policy";

type Size = Pick<Workspace, "fileCount" | "sizeBytes">;

/** So that a low cap on files does not refuse a deep path. */
const LEAST_FOLDERS = 4096;

/** Names and rows take room too, or a token could keep any number of empty files. */
const cost = ({ fileCount, sizeBytes }: Size): number => sizeBytes + (fileCount + 1) * KIB;

/** Why a workspace of this size cannot be kept beside its token's others, and what to do, or null. */
export function overQuota(
  size: Size & { folderCount: number },
  others: Size[],
  { maxBytes, maxFiles, maxBytesPerToken }: Policy["workspaces"],
): { problem: string; remedy: string } | null {
  const over = (has: string, quota: string): { problem: string; remedy: string } => ({
    problem: `The workspace would hold ${has}, over the quota of ${quota}`,
    remedy: "Delete what later steps do not need.",
  });
  const maxFolders = Math.max(maxFiles, LEAST_FOLDERS);
  if (size.sizeBytes > maxBytes) return over(formatBytes(size.sizeBytes), formatBytes(maxBytes));
  if (size.fileCount > maxFiles) return over(plural(size.fileCount, "file"), plural(maxFiles, "file"));
  if (size.folderCount > maxFolders) return over(plural(size.folderCount, "folder"), plural(maxFolders, "folder"));
  if ([size, ...others].reduce((sum, each) => sum + cost(each), 0) <= maxBytesPerToken) return null;
  return {
    problem: `This token's workspaces would pass ${formatBytes(maxBytesPerToken)} together`,
    remedy: "Delete those that are done with.",
  };
}
