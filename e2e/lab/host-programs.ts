import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { cpSync, mkdtempSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import type { LabEngine } from "./engines";
import { runFolder } from "./lab-run";

/** Makes an image with some of the host's programs and their libraries added, and returns its tag. */
export async function withHostPrograms(engine: LabEngine, base: string, programs: string[]) {
  const folder = mkdtempSync(join(runFolder(), "programs-"));
  for (const name of programs) {
    const path = realpathSync(execFileSync("sh", ["-c", 'command -v "$0"', name]).toString().trim());
    cpSync(path, join(folder, "bin", name));
    for (const [, library] of execFileSync("ldd", [path])
      .toString()
      .matchAll(/=> (\S+)/g)) {
      const shelf = basename(realpathSync(join(library!, "..")));
      cpSync(realpathSync(library!), join(folder, "lib", shelf, basename(library!)));
    }
  }
  const [id, tag] = [await engine.docker("create", base, "true"), `limitproof-test/${randomUUID()}`];
  await engine.docker("cp", `${folder}/.`, `${id}:/usr`);
  await engine.docker("commit", id, tag);
  await engine.docker("rm", id);
  return tag;
}
