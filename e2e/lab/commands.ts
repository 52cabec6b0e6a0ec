import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { runFolder } from "./lab-run";

export interface CommandOptions {
  cwd?: string;
  /** Over this process's variables, less those that would name another server. */
  env?: Record<string, string | undefined>;
  input?: string | Buffer;
}

export interface Ended {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface Started {
  process: ChildProcessWithoutNullStreams;
  /** So far. */
  stdout(): Buffer;
  ended: Promise<Ended>;
}

/** Starts a program as a script would, with pipes. It does not outlive the test. */
export function startCommand([program, ...args]: string[], { cwd, env, input }: CommandOptions = {}): Started {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("LIMITPROOF_"));
  const child = spawn(program!, args, { cwd, env: { ...Object.fromEntries(inherited), ...env } as NodeJS.ProcessEnv });
  onTestFinished(() => void child.kill("SIGKILL"));
  const chunks: Buffer[] = [];
  let stderr = "";
  child.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
  child.stderr.setEncoding("utf8").on("data", (text: string) => (stderr += text));
  // A program need not read its input.
  child.stdin.on("error", () => {}).end(input);
  const stdout = () => Buffer.concat(chunks);
  const ended = once(child, "close").then(([code]) => ({ code, stdout: stdout().toString(), stderr }));
  return { process: child, stdout, ended };
}

/** A new folder that holds these files, and goes with the run. */
export function folderWith(files: Record<string, string | Buffer> = {}): string {
  const folder = mkdtempSync(join(runFolder(), "files-"));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}
