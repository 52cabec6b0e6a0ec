import { randomBytes } from "node:crypto";
import { setImmediate as breathe, setTimeout as sleep } from "node:timers/promises";
import { fix, formatList, MIB } from "../../contract";
import { RunFailure } from "../../engine/run-failure";
import { WORKING_FOLDER } from "../../engine/sandbox";
import { byPath, changesBetween, type FolderEntries, type FolderEntry } from "../../store/folder-entry";
import { Spool, Spooled } from "../../util/spool";
import { ChannelClosed, type HolderChannel } from "../holder-channel";
import type { Launcher } from "../launcher";
import { ARCHIVE_IN_MEMORY, readArchive, writeArchive, type ContentsOf } from "./archive";
import { parseListing, STAT_FORMAT, type Listed, type Listing } from "./listing";
import { inWholeSeconds, timeSetter, timesInput } from "./times";
import { transfer } from "./transfer";

const MAX_LISTING_BYTES = 32 * MIB;
/** What tar adds for one file at most: a header, a long name and a long target, and the padding of an archive. */
const TAR_BYTES_A_FILE = 24 * 1024;
/** The kernel's clock for files can stand still for this long, and a change in that time would leave no trace. */
const CLOCK_TICK_MS = 11;

export interface WorkingFolderOptions {
  /** A shell that takes requests as the holder does. */
  shell: () => Promise<HolderChannel>;
  launcher: Pick<Launcher, "find">;
  /** Whether a program goes on running between readings. */
  live: boolean;
  /** Whether it is a workspace, which must miss no change. */
  isStored: boolean;
  spoolFolder: string;
}

/** An entry as it is in the sandbox now, beside what it held when it was last written or read. */
export interface Found extends Listed {
  change: "none" | "accessed" | "modified" | "new";
  lastContent: string | null;
}

export interface Fetched {
  content: string;
  /** Null for a link. */
  bytes: Spooled | null;
}

const pathsInput = (paths: readonly string[]): Spooled =>
  Spooled.of(Buffer.from(paths.map((path) => `./${path}\0`).join("")));

/** A sandbox's working folder. It remembers each file's times, so that only what a step has touched is read back. */
export class WorkingFolder {
  private known = new Map<string, Pick<Listed, "version" | "accessed"> & { content: string | null }>();
  private started: Promise<Listing> | undefined;
  private exactTar: boolean | undefined;

  constructor(private readonly options: WorkingFolderOptions) {}

  /** Makes the changes that lead from one state of a workspace to another. */
  async update(before: FolderEntries, after: FolderEntries, contentsOf: ContentsOf): Promise<void> {
    const { written, removed } = changesBetween(before, after);
    // tar does not put a file in a folder's place.
    const replaced = written.filter(({ path, type }) => (before.get(path)?.type ?? type) !== type);
    const gone = [...removed, ...replaced.map(({ path }) => path)];
    if (gone.length > 0) await this.must(["on_paths", WORKING_FOLDER, "rm", "-rf"], pathsInput(gone));
    for (const path of gone) this.known.delete(path);
    await this.write(written, contentsOf);
  }

  async write(written: FolderEntry[], contentsOf: ContentsOf): Promise<void> {
    if (written.length === 0) return;
    const exact = await this.hasExactTar();
    const setter = exact ? null : timeSetter(this.options.launcher);
    using spool = new Spool(this.options.spoolFolder, ARCHIVE_IN_MEMORY);
    await writeArchive(exact || setter ? written : inWholeSeconds(written), contentsOf, spool);
    await this.must(["unpack", WORKING_FOLDER], spool.whole());
    // Whole seconds are exact enough for one file alone.
    if (setter && (written.length > 1 || this.options.live)) {
      await this.must(["run_in", WORKING_FOLDER, ...setter], Spooled.of(timesInput(written)));
    }

    const settled = sleep(CLOCK_TICK_MS);
    const wanted = byPath(written);
    const { entries } = await this.stat([...wanted.keys()]);
    for (const { path, version, accessed } of entries) {
      const entry = wanted.get(path);
      if (entry) this.known.set(path, { version, accessed, content: entry.content });
    }
    await this.setModes(entries, wanted);
    await settled;
  }

  /** Puts bytes at a path outside the folder. */
  async saveAs(path: string, bytes: Spooled): Promise<void> {
    await this.must(["save_as", path], bytes);
  }

  /** Has the shell begin the next `list`, and resolves once the request is on its way. */
  async startListing(): Promise<void> {
    (this.started = this.stat()).catch(() => {});
    await breathe();
  }

  async list(): Promise<Listing & { entries: Found[] }> {
    const started = this.started ?? this.stat();
    this.started = undefined;
    const listing = await started;
    if (!listing.complete) await this.hasExactTar();
    const entries = listing.entries.map((listed): Found => {
      const last = this.known.get(listed.path);
      if (!last) return { ...listed, change: "new", lastContent: null };
      const isRead = listed.accessed === null || listed.accessed !== last.accessed;
      const change = listed.version !== last.version ? "modified" : isRead ? "accessed" : "none";
      return { ...listed, change, lastContent: last.content };
    });
    return { ...listing, entries };
  }

  /** What these files and links hold, by path, but for those that could not be read. The bytes last as the spool does. */
  async fetch(wanted: readonly Found[], spool: Spool): Promise<Map<string, Fetched>> {
    const fetched = new Map<string, Fetched>();
    if (wanted.length === 0) return fetched;
    const most = wanted.reduce((sum, { sizeBytes }) => sum + sizeBytes + TAR_BYTES_A_FILE, 16 * MIB);
    const action = ["on_paths", WORKING_FOLDER, "tar", "-cf", "-"];
    await this.run(action, pathsInput(wanted.map(({ path }) => path)), most, (bytes) => spool.append(bytes));
    const archived = await readArchive(spool.whole());
    for (const { path, type } of wanted) {
      const found = archived.get(path);
      if (found?.type !== type) continue;
      if (found.type === "file") fetched.set(path, { content: await found.bytes.sha256(), bytes: found.bytes });
      else if (!found.target.includes("\uFFFD")) fetched.set(path, { content: found.target, bytes: null });
    }
    return fetched;
  }

  /** Takes what was listed and fetched as the state from which the next step's changes count. */
  async remember(entries: readonly Found[], fetched: ReadonlyMap<string, Fetched>): Promise<void> {
    if (!this.options.live) return;
    const read = entries.filter(({ path }) => fetched.get(path)?.bytes).map(({ path }) => path);
    // The kernel notes only the first read after a change, and fetching was that one.
    if (read.length > 0) await this.run(["on_paths", WORKING_FOLDER, "touch", "-ac"], pathsInput(read));
    const after = new Map((read.length > 0 ? (await this.stat(read)).entries : []).map((entry) => [entry.path, entry]));
    await this.setModes(entries, new Map());
    this.known = new Map(
      entries.map((entry) => {
        const [got, now] = [fetched.get(entry.path), after.get(entry.path)];
        const isStill =
          got && entry.accessed !== null && now?.mtime === entry.mtime && now.sizeBytes === entry.sizeBytes;
        const { version, accessed } = isStill ? now : entry;
        return [
          entry.path,
          { version, accessed, content: got?.content ?? (entry.change === "none" ? entry.lastContent : null) },
        ];
      }),
    );
  }

  /** Listing opens up what its owner may not read, and BusyBox's tar leaves the mode of a folder that exists. */
  private async setModes(listed: readonly Listed[], wanted: FolderEntries): Promise<void> {
    const groups = new Map<number, string[]>();
    // The deepest first, since a folder that is closed hides what is in it.
    for (const { path, type, mode } of listed.toReversed()) {
      const right = wanted.get(path)?.mode ?? mode;
      const needed = type === "folder" ? 0o500 : 0o400;
      if (type === "link" || (right === mode && (mode & needed) === needed)) continue;
      groups
        .set(right, groups.get(right) ?? [])
        .get(right)
        ?.push(path);
    }
    for (const [mode, paths] of groups) {
      await this.run(["on_paths", WORKING_FOLDER, "chmod", mode.toString(8)], pathsInput(paths));
    }
  }

  /** These paths, or else the whole folder. */
  private async stat(paths?: readonly string[]): Promise<Listing> {
    const separator = randomBytes(8).toString("hex");
    const format = separator + STAT_FORMAT;
    const action = paths
      ? ["on_paths", WORKING_FOLDER, "stat", "-c", format]
      : [this.options.live && this.options.isStored ? "list_with_mappings" : "list", WORKING_FOLDER, format];
    const chunks: Buffer[] = [];
    const complete = await this.run(action, paths && pathsInput(paths), MAX_LISTING_BYTES, (bytes) =>
      chunks.push(bytes),
    );
    return parseListing(Buffer.concat(chunks), separator, complete);
  }

  private async hasExactTar(): Promise<boolean> {
    if (this.exactTar !== undefined) return this.exactTar;
    let said = "";
    await this.run(["tools"], undefined, MIB, (bytes) => (said += bytes.toString()));
    const missing = [...said.matchAll(/^missing (\w+)$/gm)].map(([, tool]) => tool ?? "");
    if (missing.length > 0) {
      const message = `The image has no ${formatList(missing)}, which a workspace or a REPL needs to move files.`;
      throw new RunFailure("image-unusable", message, fix("Use an image that has tar, find, stat and xargs."));
    }
    return (this.exactTar = said.includes("GNU tar"));
  }

  private async must(action: string[], input: Spooled): Promise<void> {
    if (await this.run(action, input)) return;
    const { errors } = await this.options.shell();
    throw new RunFailure("files-not-delivered", `The files could not be put in the sandbox. ${errors}`.trim());
  }

  private async run(
    action: string[],
    input?: Spooled,
    maxBytes = MIB,
    keep?: (bytes: Buffer) => unknown,
  ): Promise<boolean> {
    let total = 0;
    const onOutput = (bytes: Buffer): void => {
      if ((total += bytes.length) > maxBytes) throw new ChannelClosed("Its folder gave more than it lists.");
      keep?.(bytes);
    };
    return transfer(await this.options.shell(), { action, input, onOutput });
  }
}
