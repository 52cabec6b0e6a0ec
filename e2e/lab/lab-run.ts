import { spawn } from "node:child_process";
import { chmodSync, existsSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import type { Socket } from "node:net";
import { basename, join } from "node:path";
import { packagePath } from "../../lib/util/package-path";
import { Daemon } from "../../scripts/daemon/daemon";
import { removeLabelled } from "./docker-cli";

/** Holds the URL of the user's engine, once a test has used it. */
export const USERS_ENGINE_FILE = "users-engine";

/** The folder of this test run, which child processes inherit. The first process to ask owns the run. */
export function runFolder(): string {
  return (process.env.LIMITPROOF_LAB ||= openRun());
}

/** On every container that the harness starts. */
export function runLabel(folder = runFolder()): string {
  return `limitproof.test-run=${basename(folder)}`;
}

/** Opens a run unless a parent process has, and returns what ends it. */
export function ownRun(): () => Promise<void> {
  if (process.env.LIMITPROOF_LAB) return async () => {};
  const folder = runFolder();
  return async () => {
    delete process.env.LIMITPROOF_LAB;
    await closeRun(folder);
  };
}

export async function closeRun(folder: string): Promise<void> {
  if (!existsSync(folder)) return;
  const usersEngine = join(folder, USERS_ENGINE_FILE);
  if (existsSync(usersEngine)) await removeLabelled(readFileSync(usersEngine, "utf8"), runLabel(folder));
  const engines = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  await Promise.all(engines.map((entry) => new Daemon(join(folder, entry.name)).kill()));
  await rm(folder, { recursive: true, force: true, maxRetries: 3 });
}

function openRun(): string {
  // Not TMPDIR, which can be too long for a socket's path.
  const folder = mkdtempSync("/tmp/limitproof-lab-");
  // The rootless daemon's user must reach its own folder.
  chmodSync(folder, 0o711);
  // The pipe closes however this process ends, so that an interrupted run leaves no engine behind.
  const script = 'read -r _; [ ! -d "$1" ] || exec "$0" --import tsx e2e/lab/close-run.ts "$1"';
  const reaper = spawn("sh", ["-c", script, process.execPath, folder], {
    cwd: packagePath(),
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  reaper.unref();
  (reaper.stdin as Socket).unref();
  return folder;
}
