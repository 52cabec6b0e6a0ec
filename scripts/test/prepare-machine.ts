import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { runFolder } from "../../e2e/lab/lab-run";
import { whyNoLab } from "../../e2e/lab/needs";
import { npm } from "../setup/commands";
import { ensureEngine } from "../setup/ensure-engine";
import { installPrograms, isMissing } from "../setup/install-programs";
import type { Program } from "../setup/programs";

const ALWAYS: Program[] = [
  "docker",
  "python3",
  "curl",
  "script",
  "openssl",
  "ssh",
  "sshd",
  "nginx",
  "promtool",
  "shellcheck",
];
const FOR_THE_LAB: Program[] = ["dockerd", "ip", "rootlesskit", "newuidmap"];
const FOR_THE_LONG_SUITE: Program[] = ["busybox", "docker-registry", "docker-compose", "make", "git", "pip3"];

/** Installs what the tests need, and makes sure of an engine. Returns what stops one that it started. */
export async function prepareMachine(needs: { browser: boolean; long: boolean }): Promise<() => Promise<void>> {
  const noLab = whyNoLab();
  const needsBrowser = needs.browser && !process.env.CHROMIUM_PATH && isMissing("chromium");
  // Ubuntu's package of that name only installs a snap.
  const isDebian = existsSync("/etc/os-release") && /^ID=debian$/m.test(readFileSync("/etc/os-release", "utf8"));
  const browser: Program[] = needsBrowser && isDebian ? ["chromium"] : [];
  const lab = noLab ? [] : [...FOR_THE_LAB, ...(needs.long ? FOR_THE_LONG_SUITE : [])];
  await installPrograms([...ALWAYS, ...lab, ...browser]);
  if (needsBrowser && isMissing("chromium")) {
    await npm(["exec", "--", "playwright", "install", "--no-shell", "chromium"]);
    process.env.CHROMIUM_PATH = chromium.executablePath();
  }
  if (!noLab) return () => Promise.resolve();

  console.log(`Broken engines cannot be made, as ${noLab}. The tests that need them are left out and listed.`);
  const { endpoint, release } = await ensureEngine([], join(runFolder(), "own"));
  if (!endpoint) throw new Error("No engine answers. See why with: npm run build:cli && node dist/cli.js doctor");
  process.env.DOCKER_HOST = endpoint.url;
  return release;
}
