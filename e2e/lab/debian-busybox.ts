import { existsSync, mkdirSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { packagePath } from "../../lib/util/package-path";
import { output } from "../../scripts/setup/commands";

const KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";

/**
 * The static BusyBox of a Debian suite, such as "sid". It comes through this machine's own apt settings and Debian
 * mirror, with package lists of its own, so nothing is installed and the machine's sources stay as they are.
 */
export async function debianBusybox(suite: string): Promise<string> {
  const binary = packagePath("node_modules/.cache/limitproof-lab", `busybox-${suite}`);
  if (existsSync(binary)) return binary;
  mkdirSync(dirname(binary), { recursive: true });
  const cwd = mkdtempSync(`${binary}-`);
  try {
    mkdirSync(join(cwd, "lists/partial"), { recursive: true });
    writeFileSync(join(cwd, "sources.list"), `deb [signed-by=${KEYRING}] ${await debianMirror()} ${suite} main\n`);
    const settings = [
      `Dir::Etc::SourceList=${cwd}/sources.list`,
      "Dir::Etc::SourceParts=-",
      `Dir::State::Lists=${cwd}/lists`,
      "Dir::State::Status=/dev/null",
      `Dir::Cache=${cwd}`,
      "Acquire::Languages=none",
    ].flatMap((setting) => ["-o", setting]);
    await output("apt-get", [...settings, "update", "-qq", "--error-on=any"], { cwd });
    await output("apt-get", [...settings, "download", "-qq", "busybox-static"], { cwd });
    await output("dpkg-deb", ["--extract", readdirSync(cwd).find((name) => name.endsWith(".deb"))!, "root"], { cwd });
    await rename(["usr/bin", "bin"].map((folder) => join(cwd, "root", folder, "busybox")).find(existsSync)!, binary);
    return binary;
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

async function debianMirror(): Promise<string> {
  const [mirror] = (await output("apt-get", ["indextargets", "--format", "$(REPO_URI)", "Label: Debian"])).split("\n");
  if (!mirror) throw new Error("apt knows no Debian mirror. On Debian, run: sudo apt-get update");
  return mirror;
}
