import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export interface ServerAddress {
  url: string;
  publicUrl: string | null;
}

/** Exists while a server runs, so that commands on the same machine can find it. */
export function addressFile(dataDir: string): string {
  return join(dataDir, "server.json");
}

export function writeAddress(dataDir: string, address: ServerAddress): void {
  try {
    writeFileSync(addressFile(dataDir), `${JSON.stringify(address)}\n`, { mode: 0o600 });
  } catch {
    // On a full disk the server must still start, to show what is stored.
  }
}

export function readAddress(dataDir: string): ServerAddress | null {
  try {
    return JSON.parse(readFileSync(addressFile(dataDir), "utf8")) as ServerAddress;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return null;
    throw error;
  }
}
