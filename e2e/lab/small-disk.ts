import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { MIB } from "../../lib/contract";
import { runFolder } from "./lab-run";

/** A disk of 16 MiB, on which a server's reserve is 2 MiB. It needs "lab". */
export function smallDisk() {
  const folder = mkdtempSync(join(runFolder(), "disk-"));
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=16m", "tmpfs", folder]);
  const ballast = join(folder, "ballast");
  return {
    folder,
    /** To its last byte, as another program would. */
    fill() {
      try {
        appendFileSync(ballast, Buffer.alloc(16 * MIB));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
      }
    },
    free: () => rmSync(ballast),
    unmount: () => void execFileSync("umount", ["--lazy", folder]),
  };
}
