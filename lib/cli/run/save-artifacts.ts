import { mkdir, readdir, writeFile } from "node:fs/promises";
import { dirname, resolve, sep } from "node:path";
import type { Client } from "../../client";
import { LimitproofError, type Execution } from "../../contract";
import { onFile } from "../../util/on-file";

/** The code chooses the names, so in a folder with anything in it, it could replace a Makefile or a .git/config. */
export async function prepareOutput(folder: string): Promise<void> {
  const entries = await onFile(`--output ${folder}`, () =>
    mkdir(folder, { recursive: true }).then(() => readdir(folder)),
  );
  if (entries.length > 0) {
    throw new LimitproofError(
      "conflict",
      `--output: ${folder} is not empty; name a new folder, so that nothing is replaced`,
    );
  }
}

export async function saveArtifacts(client: Client, { id, artifacts }: Execution, folder: string): Promise<void> {
  for (const { path } of artifacts) {
    const target = resolve(folder, path);
    // On Windows, a name with a backslash is a path.
    if (!target.startsWith(resolve(folder) + sep)) {
      throw new LimitproofError("conflict", `--output: ${path} would leave ${folder}, so it was not saved`);
    }
    const content = await client.getArtifact(id, path);
    await onFile(target, async () => {
      await mkdir(dirname(target), { recursive: true });
      await writeFile(target, content, { flag: "wx" });
    });
  }
}
