import { chmodSync, statSync } from "node:fs";

export const PRIVATE_MODE = 0o600;

/** Takes every right from other users, on those of the files that exist. */
export function makePrivate(...files: string[]): void {
  for (const file of files) {
    const mode = statSync(file, { throwIfNoEntry: false })?.mode ?? 0;
    if (mode & 0o077) chmodSync(file, PRIVATE_MODE);
  }
}
