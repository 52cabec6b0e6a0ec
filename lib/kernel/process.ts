import { readdirSync } from "node:fs";
import { parseMountinfo } from "../limits/parse/mountinfo";
import { readKernelFile } from "./files";

const PF_EXITING = 0x4;
const PF_FORKNOEXEC = 0x40;
/** Files that every engine binds into a container from a folder named after it. */
export const ENGINE_BINDS = ["/etc/hostname", "/etc/hosts", "/etc/resolv.conf", "/run/.containerenv"];

export interface ProcessState {
  /** Tells this process from a later one with the same number. */
  startTime: string;
  parentPid: number;
  /** An exiting process reads as if it had no cgroup, mounts or network. */
  exiting: boolean;
  /** The runtime has not yet dropped privileges and become the container's program. Its name would not do: code can pick any. */
  starting: boolean;
}

export function parseProcessState(stat: string): ProcessState | null {
  // The name is the program's own choice, and can hold spaces and brackets.
  const end = stat.lastIndexOf(") ");
  const fields = stat.slice(end + 2).split(" ");
  const [state, flags, startTime] = [fields[0], fields[6], fields[19]];
  if (end === -1 || !state || !flags || !startTime) return null;
  const exiting = "ZX".includes(state) || (Number(flags) & PF_EXITING) !== 0;
  return { startTime, parentPid: Number(fields[1]), exiting, starting: (Number(flags) & PF_FORKNOEXEC) !== 0 };
}

export function readProcessState(pid: number, read = readKernelFile): ProcessState | null {
  return parseProcessState(read(`/proc/${pid}/stat`) ?? "");
}

/** Whether the process is exiting or gone. One that /proc hides from this user still answers a null signal. */
export function hasEnded(pid: number): boolean {
  // An engine gives 0 for a container between restarts, and to kill() that means this process's own group.
  if (pid <= 0) return true;
  try {
    if (readProcessState(pid)?.exiting) return true;
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/** False in a PID namespace of its own, where every container's process looks gone. */
export function seesAnEngineProcess(): boolean {
  return readdirSync("/proc").some((name) => {
    try {
      return /^\d+$/.test(name) && /^(dockerd|podman)\n/.test(readKernelFile(`/proc/${name}/comm`) ?? "");
    } catch {
      return false;
    }
  });
}

/** Whether these are a container's mounts. Under gVisor or a VM runtime, the PID is the runtime's own process. */
export function seesContainerFiles(mountinfo: string, containerId = ""): boolean {
  return parseMountinfo(mountinfo).some(
    (mount) => ENGINE_BINDS.includes(mount.path) && mount.root.includes(containerId),
  );
}
