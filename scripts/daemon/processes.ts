import { readdirSync, readFileSync } from "node:fs";
import { until } from "../setup/until";

/** Empty once the process has ended, as a zombie too. */
export function commandLineOf(pid: number): string {
  return procFile(pid, "cmdline");
}

export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

/** Ends one daemon's containerd and shims, which name its exec root in their arguments, and their containers. */
export async function killLeftovers(execRoot: string): Promise<void> {
  await until("a daemon's containers to end", () => {
    const all = readdirSync("/proc").map(Number).filter(Boolean);
    const ours = all.filter((pid) => commandLineOf(pid).includes(`\0${execRoot}/containerd/containerd.`));
    const children = all.filter((pid) => ours.includes(parentOf(pid)) && commandLineOf(pid) !== "");
    // Containers go first, since without its shim nothing would show whose a container is.
    for (const pid of children.length > 0 ? children : ours) signal(pid, "SIGKILL");
    return ours.length === 0;
  });
}

function parentOf(pid: number): number {
  return Number(/^PPid:\s*(\d+)/m.exec(procFile(pid, "status"))?.[1]);
}

function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}
