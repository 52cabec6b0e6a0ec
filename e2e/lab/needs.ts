import { existsSync } from "node:fs";
import { findPrograms } from "../../lib/images/find-programs";
import type { Program } from "../../scripts/setup/programs";

/** `lab` is any engine but the shared "ok": the broken kinds, and private ones. */
export type Need = "lab" | Program;

/** Why this machine cannot start engines of its own and break them, or null if it can. */
export function whyNoLab(): string | null {
  if (process.platform !== "linux") return "this is not Linux";
  if (process.getuid?.() !== 0) return "this user is not root";
  if (!existsSync("/sys/fs/cgroup/memory/memory.limit_in_bytes")) return "this host does not use cgroup v1";
  return null;
}

/**
 * The one way to leave a test out: `describe.skipIf(lacks("lab"))` in Vitest, `test.skip(lacks("lab"))` in
 * Playwright. `npm test` lists what was left out by name. With CI set, a lack is an error.
 */
export function lacks(...needs: Need[]): boolean {
  const reasons = needs.flatMap((need) => {
    if (need === "lab") return whyNoLab() ?? [];
    return findPrograms(need).length > 0 ? [] : `${need} is not installed`;
  });
  if (reasons.length > 0 && process.env.CI) throw new Error(`CI may leave no test out, but ${reasons.join(", ")}.`);
  return reasons.length > 0;
}
