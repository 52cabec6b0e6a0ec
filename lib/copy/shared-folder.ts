import { lstat, realpath, stat } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { LimitproofError } from "../contract";
import { onFile } from "../util/on-file";

function isWithin(path: string, folder: string): boolean {
  const below = relative(folder, path);
  return below.split(sep)[0] !== ".." && !isAbsolute(below);
}

/** The real place of a path whose last names may not exist yet. A link that leads nowhere is an error. */
async function realPlace(path: string): Promise<string> {
  const exists = await lstat(path).then(Boolean, () => false);
  return exists || path === dirname(path) ? realpath(path) : join(await realPlace(dirname(path)), basename(path));
}

/** The one folder of the user's machine that a model may copy from and to, through no link that leaves it. */
export class SharedFolder {
  private constructor(
    readonly root: string,
    private readonly dataDir: string,
  ) {}

  /** The server's data folder has its admin token, so it is never shared, even where it is below `path`. */
  static async open(path: string, dataDir: string): Promise<SharedFolder> {
    const root = await onFile(`--dir ${path}`, () => realpath(path));
    if (!(await stat(root)).isDirectory())
      throw new LimitproofError("invalid-request", `--dir: ${path} is not a folder`);
    return new SharedFolder(root, await realPlace(resolve(dataDir)));
  }

  async toRead(path: string): Promise<string> {
    const refusal = new LimitproofError(
      "forbidden",
      `${JSON.stringify(path)} is not in the shared folder, ${this.root}`,
    );
    // Whether something outside exists is not the model's to learn either.
    const real = await realPlace(resolve(this.root, path)).catch(() => null);
    if (real === null || !isWithin(real, this.root) || isWithin(real, this.dataDir)) throw refusal;
    return real;
  }

  async toWrite(path: string): Promise<string> {
    const real = await this.toRead(path);
    // Git runs what its hooks and settings name, unasked.
    if (
      !relative(this.root, real)
        .split(sep)
        .some((name) => /^\.git[. ]*$/i.test(name))
    )
      return real;
    throw new LimitproofError("forbidden", `${JSON.stringify(path)} is in a .git folder, where nothing is written`);
  }
}
