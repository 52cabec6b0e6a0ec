import { execFile, spawn, type ExecFileOptions, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";

/** Runs a program and returns its trimmed stdout. A failure's message holds its stderr. */
export async function output(program: string, args: string[], options: ExecFileOptions = {}): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { maxBuffer: 1 << 28, ...options, encoding: "utf8" });
  return stdout.trim();
}

/** Runs a program on this terminal, and says whether it succeeded. */
export async function succeeds(program: string, args: string[], options: SpawnOptions = {}): Promise<boolean> {
  const [code] = (await once(spawn(program, args, { stdio: "inherit", ...options }), "exit")) as [number | null];
  return code === 0;
}

/** Runs the npm that started this script. */
export function npm(args: string[], options: SpawnOptions = {}): Promise<boolean> {
  const cli = process.env.npm_execpath;
  return cli ? succeeds(process.execPath, [cli, ...args], options) : succeeds("npm", args, options);
}
