import { statusField } from "../limits/parse/status";
import { excerpt } from "./excerpt";
import { kernelFolders, readKernelFile } from "./files";
import { hasEnded, readProcessState } from "./process";
import { readShared } from "./shared-reads";
import { kernelFile, type RawEvidence } from "./source";

/** A process counts once it is this old, so that a health check or a short exec changes no verdict. */
export const LASTING_MS = 5000;
/** /proc gives start times in hundredths of a second. */
const TICK_MS = 10;
/** Of the processes that are already known, so many are read again each time, in turn. Any new one is read at once. */
const READ_AGAIN = 16;
const MAX_KINDS = 16;
const MAX_CGROUPS = 256;

interface Seen {
  name: string;
  /** The lines of its status that a verdict reads. */
  privileges: string;
}

/** A container that runs systemd or an engine of its own has cgroups below its own. */
function members(cgroup: string): { pids: string[]; whole: boolean } {
  const folders = [cgroup];
  for (const folder of folders) {
    if (folders.length > MAX_CGROUPS) break;
    folders.push(...kernelFolders(folder).map((name) => `${folder}/${name}`));
  }
  const lists = folders.map((folder) => unlessGone(() => readKernelFile(`${folder}/cgroup.procs`)));
  const pids = lists.flatMap((list) => list?.split("\n").filter(Boolean) ?? []);
  return { pids, whole: folders.length <= MAX_CGROUPS };
}

/** A process can end between the opening of its file and the read. */
function unlessGone<T>(read: () => T): T | null {
  try {
    return read();
  } catch {
    return null;
  }
}

/** A process's first thread can exit and leave the others running, and then one of those speaks for it. */
function livingThread(pid: string): string | undefined {
  const lives = (id: string): boolean => readProcessState(Number(id))?.exiting === false;
  return lives(pid) ? pid : kernelFolders(`/proc/${pid}/task`).find(lives);
}

function readProcess(pid: string, mainPid: number): Seen | null {
  const ageMs =
    parseFloat(readShared("/proc/uptime") ?? "") * 1000 - Number(readProcessState(Number(pid))?.startTime) * TICK_MS;
  const thread = ageMs >= LASTING_MS ? livingThread(pid) : undefined;
  const status = thread && readKernelFile(`/proc/${thread}/status`);
  if (!status) return null;
  // In a user namespace that it made itself, a process has every capability, over nothing but that namespace.
  const nested = readKernelFile(`/proc/${thread}/uid_map`) !== readKernelFile(`/proc/${mainPid}/uid_map`);
  const privileges = excerpt("status", status);
  return {
    name: statusField(status, "Name") ?? "",
    privileges: nested ? privileges.replace(/^Cap.*\n/gm, "") : privileges,
  };
}

/** The processes of a container besides its main one. Workers are many and alike, so each kind is evidence once. */
export class OtherProcesses {
  /** In the order in which they were last read. */
  private readonly seen = new Map<string, Seen>();

  evidence(cgroup: string, main: { pid: number; status: string }): RawEvidence[] {
    const { pids, whole } = members(cgroup);
    const present = new Set(pids);
    // A list without the main process is not this container's, or is in numbers that mean nothing here.
    if (!present.delete(String(main.pid))) return [];
    for (const pid of this.seen.keys()) if (!present.has(pid)) this.seen.delete(pid);

    const due = [...[...this.seen.keys()].slice(0, READ_AGAIN), ...[...present].filter((pid) => !this.seen.has(pid))];
    let unread = false;
    for (const pid of due) {
      this.seen.delete(pid);
      const read = unlessGone(() => readProcess(pid, main.pid));
      if (read) this.seen.set(pid, read);
      else unread ||= isHidden(pid);
    }

    const kinds = new Map<string, string>();
    for (const pid of [...this.seen.keys()].sort((a, b) => Number(a) - Number(b))) {
      const privileges = this.seen.get(pid)?.privileges ?? main.status;
      if (privileges !== main.status && !kinds.has(privileges)) kinds.set(privileges, pid);
    }
    const statuses = [...kinds]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .slice(0, MAX_KINDS)
      .map(([privileges, pid], index) =>
        kernelFile(
          `proc/status/${index + 1}`,
          `/proc/${pid}/status`,
          `Name:\t${this.seen.get(pid)?.name}\n${privileges}`,
        ),
      );
    const all = whole && !unread && kinds.size <= MAX_KINDS;
    return [kernelFile("proc/processes", `${cgroup}/cgroup.procs`, all ? "all" : "some"), ...statuses];
  }
}

/** With hidepid, /proc shows no process of another user, though it lives. */
function isHidden(pid: string): boolean {
  return unlessGone(() => readProcessState(Number(pid))) === null && !hasEnded(Number(pid));
}
