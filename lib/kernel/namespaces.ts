import { readKernelLink } from "./files";
import { kernelFile, type RawEvidence } from "./source";

/**
 * Whether a container has namespaces of its own. The parent of its main process is the engine's shim, which lives in the
 * host's. Only root, or the container's own user, may read these links, so there may be no evidence.
 */
export function namespaceEvidence(pid: number, parentPid: number): RawEvidence[] {
  const lines: string[] = [];
  for (const name of ["pid", "ipc", "net"]) {
    const [own, hosts] = [pid, parentPid].map((each) => readKernelLink(`/proc/${each}/ns/${name}`));
    if (!own || !hosts) return [];
    lines.push(`${name} ${own === hosts ? "host" : "own"}`);
  }
  return [kernelFile("proc/namespaces", `/proc/${pid}/ns, against its parent's`, lines.join("\n"))];
}
