import { formatBytes, formatList, plural, type Cause, type FileInfo } from "../contract";
import type { Policy } from "../policy/policy";
import type { Collected } from "./collect";
import { isUnchanged, type SandboxFile } from "./sandbox-file";

const NAMED = 3;

function listed(paths: string[]): string {
  const names = paths.slice(0, NAMED).map((path) => JSON.stringify(path.slice(0, 100)));
  return formatList(paths.length > NAMED ? [...names, `${paths.length - NAMED} more`] : names);
}

/** The files that are new or changed and fit the caps, and why any others are left out. */
export function chooseArtifacts(
  { files, skipped, complete }: Collected,
  delivered: readonly FileInfo[],
  { maxFiles, maxBytes }: Policy["artifacts"],
): { artifacts: SandboxFile[]; omitted: Cause | null } {
  const before = new Map(delivered.map((file) => [file.path, file]));
  const skippedAs = (why: Collected["skipped"][number]["why"]): string[] =>
    skipped.filter((entry) => entry.why === why).map(({ path }) => path);
  const artifacts: SandboxFile[] = [];
  const over = skippedAs("too-large");
  let bytes = 0;
  for (const file of new Map(files.map((each) => [each.path, each])).values()) {
    if (isUnchanged(file, before.get(file.path))) continue;
    if (artifacts.length === maxFiles || bytes + file.content.length > maxBytes) over.push(file.path);
    else {
      artifacts.push(file);
      bytes += file.content.length;
    }
  }

  const caps = `${plural(maxFiles, "file")} and ${formatBytes(maxBytes)}`;
  const [irregular, unreadable] = [skippedAs("not-regular"), skippedAs("unreadable")];
  const reasons = [
    over.length > 0 && { code: "over-cap", message: `Left out past the caps of ${caps}: ${listed(over)}.` },
    !complete && { code: "incomplete", message: "The working folder could not be read to its end." },
    unreadable.length > 0 && { code: "unreadable", message: `Could not be read or named: ${listed(unreadable)}.` },
    irregular.length > 0 && {
      code: "not-regular",
      message: `Links and devices are never followed: ${listed(irregular)}.`,
    },
  ].filter((reason) => reason !== false);
  const omitted = reasons[0] && { code: reasons[0].code, message: reasons.map(({ message }) => message).join(" ") };
  return { artifacts, omitted: omitted ?? null };
}
