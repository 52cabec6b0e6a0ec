import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export type KeptName = "admin-token" | "instance-id";

export function readKept(dataDir: string, name: KeptName): string | null {
  try {
    return readFileSync(join(dataDir, name), "utf8").trim() || null;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return null;
    throw error;
  }
}

/** A random value that is made once and then kept in the data folder, readable by its owner alone. */
export function keptSecret(dataDir: string, name: KeptName, bytes: number): string {
  const kept = readKept(dataDir, name);
  if (kept) return kept;
  const made = randomBytes(bytes).toString("hex");
  writeFileSync(join(dataDir, name), `${made}\n`, { mode: 0o600, flush: true });
  return made;
}
