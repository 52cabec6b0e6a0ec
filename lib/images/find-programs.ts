import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

const SYSTEM_FOLDERS = ["/usr/bin", "/bin", "/usr/sbin", "/sbin"];

/** Every program of this name, the distribution's first: one on the PATH is often a version manager's shim. */
export function findPrograms(name: string): string[] {
  const folders = new Set([...SYSTEM_FOLDERS, ...(process.env.PATH ?? "").split(delimiter).filter(isAbsolute)]);
  return [...folders].map((folder) => join(folder, name)).filter(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.R_OK | constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
