import { readdirSync, readFileSync, statSync } from "node:fs";
import { hostname, release } from "node:os";
import type { EngineFacts } from "../../contract";
import type { FileSource } from "./reading";

/** These files are small and in memory, so reading them at once costs less than the thread pool would. */
export const localFiles: FileSource = (path) => {
  try {
    return Promise.resolve(path.endsWith("/") ? readdirSync(path).join("\n") : readFileSync(path, "utf8"));
  } catch {
    return Promise.resolve(null);
  }
};

/**
 * The owner of the engine's socket, if this process sees the engine's own kernel and files; otherwise null.
 * A socket alone proves nothing: Docker Desktop, an ssh tunnel and a mount into a container all give one.
 */
export function localEngineOwner(url: string, facts: EngineFacts, dataRoot: string): number | null {
  if (!url.startsWith("unix://") || facts.kernelVersion !== release() || facts.hostName !== hostname()) return null;
  try {
    // A container on the host's network has the host's name, but not the engine's data folder.
    statSync(dataRoot);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EACCES") return null;
  }
  return statSync(url.slice("unix://".length), { throwIfNoEntry: false })?.uid ?? null;
}
