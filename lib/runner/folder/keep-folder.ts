import type { Cause } from "../../contract";
import type { Policy } from "../../policy/policy";
import { byPath, type FolderEntries, type FolderEntry } from "../../store/folder-entry";
import type { Recording } from "../../store/recording";
import { isStorageFailure } from "../../store/storage-error";
import { Spool, type Spooled } from "../../util/spool";
import { chooseArtifacts } from "../artifacts";
import type { Collected } from "../collect";
import { ChannelClosed } from "../holder-channel";
import { fileInfo } from "../sandbox-file";
import type { WorkspaceTurn } from "../workspace-turn";
import { ARCHIVE_IN_MEMORY } from "./archive";
import type { Listing } from "./listing";
import type { Fetched, Found, WorkingFolder } from "./working-folder";

/** Folders of installed packages, caches and history. They stay in a workspace or a REPL, and are no step's result. */
const NOT_ARTIFACTS = /(^|\/)(\.git|node_modules|site-packages|__pycache__|\.npm|\.cache)\/|^\.local\//;

export interface KeepFolderOptions {
  recording: Recording;
  folder: WorkingFolder;
  turn: WorkspaceTurn | null;
  /** The step did not run to its end, so its files may be half written. */
  cutShort: boolean;
  /** The file that holds the step's own code, which is kept only if the step has changed it. */
  codePath: string | null;
  caps: Policy["artifacts"];
  spoolFolder: string;
}

const unchanged = (problem: string): Cause => ({
  code: "workspace-unchanged",
  message: `${problem}, so the workspace keeps its earlier files.`,
});
const CUT_SHORT = unchanged("This step was cut short");
const UNREAD = unchanged("Not all of this step's files could be read");
const DISK_FULL = { ...unchanged("The server's disk is full"), code: "storage-full" };

/** The files and links that may be new or changed results of the step. */
function candidatesIn(entries: readonly Found[]): Found[] {
  const environments = entries.flatMap(({ path }) => /^(.+\/)pyvenv\.cfg$/s.exec(path)?.[1] ?? []);
  return entries.filter(
    ({ path, type, change }) =>
      type !== "folder" &&
      change !== "none" &&
      !NOT_ARTIFACTS.test(path) &&
      !environments.some((folder) => path.startsWith(folder)),
  );
}

/** As many as the caps hold, in order. */
function within<T extends Pick<Found, "sizeBytes">>(files: T[], { maxFiles, maxBytes }: Policy["artifacts"]): T[] {
  let [count, bytes] = [0, 0];
  return files.filter(({ sizeBytes }) => {
    const fits = count < maxFiles && bytes + sizeBytes <= maxBytes;
    if (fits) [count, bytes] = [count + 1, bytes + sizeBytes];
    return fits;
  });
}

function asCollected(
  listing: Listing,
  candidates: Found[],
  fetched: Map<string, Fetched>,
  caps: Policy["artifacts"],
): Collected {
  const changed = candidates.filter(({ path, change, lastContent }) => {
    const content = fetched.get(path)?.content;
    return content === undefined || lastContent === null ? change !== "accessed" : content !== lastContent;
  });
  const files = changed.filter(({ type }) => type === "file");
  const fitting = new Set(within(files, caps));
  const collected: Collected = { files: [], skipped: [], atFileCap: [], complete: listing.complete };
  for (const file of files) {
    const bytes = fitting.has(file) && fetched.get(file.path)?.bytes;
    if (bytes) collected.files.push({ path: file.path, content: bytes.read() });
    else collected.skipped.push({ path: file.path, why: fitting.has(file) ? "unreadable" : "too-large" });
  }
  const links = changed.filter(({ type }) => type === "link").map(({ path }) => path);
  collected.skipped.push(
    ...[...links, ...listing.special].map((path) => ({ path, why: "not-regular" as const })),
    ...listing.unnamed.map((path) => ({ path, why: "unreadable" as const })),
  );
  return collected;
}

/** The folder as the workspace should now hold it, or null if some of it is unknown. */
function nextEntries(
  found: Found[],
  wanted: Set<Found>,
  fetched: Map<string, Fetched>,
  codePath: string | null,
): FolderEntry[] | null {
  const entries: FolderEntry[] = [];
  for (const entry of found) {
    const { path, type, mode, mtime, sizeBytes, lastContent } = entry;
    const got = fetched.get(path);
    const content = type === "folder" ? "" : wanted.has(entry) ? got?.content : lastContent;
    if (content === undefined || content === null) return null;
    if (path === codePath && content === lastContent) continue;
    entries.push({ path, type, mode, mtime, sizeBytes: got?.bytes?.sizeBytes ?? sizeBytes, content });
  }
  return entries;
}

/** Records a step's new and changed files as artifacts, and its folder as the workspace's next state, which it returns. */
export async function keepFolder(options: KeepFolderOptions): Promise<FolderEntries | null> {
  const { recording, folder, turn, cutShort, codePath, caps } = options;
  let unread = UNREAD;
  // The program has run, so its result stands even if its files are lost.
  const lost = (error: unknown): null => {
    if (isStorageFailure(error)) unread = DISK_FULL;
    if (error instanceof ChannelClosed || unread === DISK_FULL) return null;
    throw error;
  };
  const listing = (await folder.list().catch(lost)) ?? { entries: [], special: [], unnamed: [], complete: false };
  const found: Found[] = listing.entries;
  const isWhole = listing.complete && listing.unnamed.length === 0;
  const own = found.filter(({ path, change }) => path !== codePath || change === "modified");
  let notSaved = turn && (cutShort ? CUT_SHORT : !isWhole ? UNREAD : await turn.refusal(own));
  const saving = turn !== null && !notSaved;

  const candidates = candidatesIn(found);
  const stored = new Set(Array.from(turn?.stored.values() ?? [], ({ content }) => content));
  const lacksContent = ({ path, type, change, lastContent }: Found): boolean =>
    change !== "none" || lastContent === null || (type === "file" && path !== codePath && !stored.has(lastContent));
  // Some of the modified turn out to be the same, so more are read than the caps hold.
  const spare = { maxFiles: 3 * caps.maxFiles, maxBytes: 3 * caps.maxBytes };
  const wanted = saving
    ? found.filter((entry) => entry.type !== "folder" && lacksContent(entry))
    : within(
        candidates.filter(({ change, sizeBytes }) => change !== "accessed" && sizeBytes <= caps.maxBytes),
        spare,
      );
  using spool = new Spool(options.spoolFolder, ARCHIVE_IN_MEMORY);
  const fetched = (await folder.fetch(wanted, spool).catch(lost)) ?? new Map<string, Fetched>();
  if (listing.complete) await folder.remember(found, fetched).catch(lost);

  const { artifacts, omitted } = chooseArtifacts(asCollected(listing, candidates, fetched, caps), [], caps);
  recording.addArtifacts(artifacts);
  recording.noteFiles({ artifacts: artifacts.map(fileInfo), artifactsOmitted: omitted });

  const entries = saving ? nextEntries(found, new Set(wanted), fetched, codePath) : null;
  const next = entries && byPath(entries);
  if (saving) {
    const contents = [...fetched.values()].flatMap(({ content, bytes }): [string, Spooled][] =>
      bytes ? [[content, bytes]] : [],
    );
    notSaved = next
      ? await turn.save(next, new Map(contents)).catch((error: unknown) => lost(error) ?? unread)
      : unread;
  }
  if (!notSaved) return next;
  recording.noteFiles({ workspaceNotSaved: notSaved });
  recording.addEvent({ type: "notice", data: notSaved });
  return null;
}
