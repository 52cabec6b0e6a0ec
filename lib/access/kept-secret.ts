import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export type KeptName = "admin-token" | "mcp-token" | "instance-id" | "signing-key";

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
  writeKept(dataDir, name, made);
  return made;
}

export function writeKept(dataDir: string, name: KeptName, value: string): void {
  writeFileSync(join(dataDir, name), `${value}\n`, { mode: 0o600, flush: true });
}

/** A data folder may be inside a checkout, where `git add` would otherwise commit its tokens and history. */
export function hideFromGit(dataDir: string): void {
  try {
    writeFileSync(join(dataDir, ".gitignore"), "*\n", { flag: "wx", mode: 0o600 });
  } catch {
    // One that is there already is the user's own, and a full disk must not stop the server.
  }
}
