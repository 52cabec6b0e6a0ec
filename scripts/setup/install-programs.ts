import { existsSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { formatList } from "../../lib/contract";
import { findPrograms } from "../../lib/images/find-programs";
import { output, succeeds } from "./commands";
import { sourceOf, type Program } from "./programs";

const IS_ROOT = process.getuid?.() === 0;

/** -qq answers yes to everything, so without --no-remove apt would take away whatever conflicts, such as docker-ce-cli. */
export const APT_INSTALL = ["install", "-qq", "--no-install-recommends", "--no-remove"];

/**
 * Installs "$@" with the services named in $0 kept from starting. policy-rc.d is Debian's switch for that, and one
 * that is already there stays. A service that the machine had before is its owner's, and stays as it is.
 */
const INSTALL = `
export DEBIAN_FRONTEND=noninteractive
new=
for unit in $0; do systemctl cat "$unit" >/dev/null 2>&1 || new="$new $unit"; done
if [ -n "$0" ] && [ ! -e /usr/sbin/policy-rc.d ]; then
  trap 'rm -f /usr/sbin/policy-rc.d' EXIT
  trap 'exit 1' HUP INT TERM
  printf '#!/bin/sh\\nexit 101\\n' >/usr/sbin/policy-rc.d
  chmod 755 /usr/sbin/policy-rc.d
fi
apt-get ${APT_INSTALL.join(" ")} "$@" >/dev/null
status=$?
for unit in $new; do systemctl disable --quiet "$unit" 2>/dev/null; done
exit $status`;

export function isMissing(program: Program): boolean {
  return findPrograms(program).length === 0;
}

/** Installs those that are missing, on Debian and Ubuntu. It says so first, and asks when there is a terminal. */
export async function installPrograms(programs: Program[]): Promise<void> {
  const missing = programs.filter(isMissing);
  if (missing.length === 0) return;
  if (!existsSync("/etc/debian_version")) {
    return console.log(`Missing here, and installed only on Debian and Ubuntu: ${formatList(missing)}.`);
  }
  const sources = missing.map(sourceOf);
  const held = sources.flatMap((source) => source.holdServices ?? []);
  console.log(`Missing here, and about to be installed with apt-get: ${formatList(missing)}.`);
  for (const { notice } of sources) if (notice) console.log(notice);
  if (held.length > 0) console.log(`These services are kept from starting, now and at boot: ${formatList(held)}.`);
  if (!(await agreed())) return;

  // One unreachable source fails the update, though the others may serve.
  await asRoot("apt-get", "update", "-qq");
  for (const hold of [false, true]) {
    const group = sources.filter((source) => Boolean(source.holdServices) === hold);
    const packages = new Set(await Promise.all(group.map((source) => firstKnown(source.packages))));
    if (packages.size > 0) await asRoot("sh", "-c", INSTALL, hold ? held.join(" ") : "", ...packages);
  }
  const failed = missing.filter(isMissing);
  if (failed.length > 0) console.log(`Could not install ${formatList(failed)}. No package was removed to make room.`);
}

async function agreed(): Promise<boolean> {
  if (!process.stdin.isTTY) return true;
  const terminal = createInterface(process.stdin, process.stdout);
  try {
    return /^(y|yes|)$/i.test((await terminal.question(`Go ahead${IS_ROOT ? "" : ", with sudo"}? [Y/n] `)).trim());
  } finally {
    terminal.close();
  }
}

async function firstKnown(packages: string[]): Promise<string> {
  for (const name of packages.slice(0, -1)) {
    if (await output("apt-cache", ["show", name]).catch(() => "")) return name;
  }
  return packages.at(-1) ?? "";
}

function asRoot(program: string, ...args: string[]): Promise<boolean> {
  if (IS_ROOT) return succeeds(program, args);
  return succeeds("sudo", [...(process.stdin.isTTY ? [] : ["--non-interactive"]), program, ...args]).catch(() => false);
}
