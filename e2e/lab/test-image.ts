import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { connect } from "../../lib/docker/connect";
import { discoverEndpoints } from "../../lib/docker/discovery";
import { buildStarterImage, STARTER_IMAGE } from "../../lib/images/starter-image";
import { packagePath } from "../../lib/util/package-path";
import { sha256 } from "../../lib/util/sha256";
import type { Daemon } from "../../scripts/daemon/daemon";
import type { DaemonOptions } from "../../scripts/daemon/launch-command";
import { output } from "../../scripts/setup/commands";

/** The parts of a data root that hold images. Their files are replaced, never changed, so links to them are safe. */
const IMAGE_FOLDERS = ["image", "overlay2"];

/** Starts a daemon that has the starter image: built once, and from then on linked into each new data root. */
export async function startWithImage(daemon: Daemon, options: DaemonOptions): Promise<void> {
  const cache = cacheFolder(options);
  if (existsSync(cache)) await linkTree([`${cache}/.`], daemon.dataRoot);
  await daemon.start(options);
  const built = await ensureImage(daemon.url);
  const folders = IMAGE_FOLDERS.map((name) => join(daemon.dataRoot, name));
  if (!built || !folders.every(existsSync)) return;

  mkdirSync(dirname(cache), { recursive: true });
  const draft = mkdtempSync(`${cache}-`);
  await linkTree(folders, draft);
  await output("chown", ["--reference", daemon.dataRoot, draft]);
  // Another run may have filled the cache meanwhile.
  await rename(draft, cache).catch(() => rm(draft, { recursive: true }));
}

/** Builds the starter image unless the engine has it, and says whether it did. */
export async function ensureImage(url: string): Promise<boolean> {
  const [endpoint] = discoverEndpoints([{ name: "lab", url, origin: "flag" }]);
  const { api: engine } = await connect(endpoint!);
  try {
    if (await engine.inspectImage(STARTER_IMAGE)) return false;
    await buildStarterImage(engine);
    return true;
  } finally {
    engine.close();
  }
}

function cacheFolder({ rootless }: DaemonOptions): string {
  const sources = packagePath("lib/images");
  const names = readdirSync(sources).filter((name) => !name.endsWith(".test.ts"));
  const recipe = names.map((name) => readFileSync(join(sources, name), "utf8"));
  const key = sha256([process.version, ...recipe].join("\0")).slice(0, 16);
  return packagePath("node_modules/.cache/limitproof-lab", `${key}-${rootless ? "rootless" : "root"}`);
}

async function linkTree(sources: string[], target: string): Promise<void> {
  mkdirSync(target, { recursive: true });
  // Links cannot cross file systems.
  await output("cp", ["-al", ...sources, target]).catch(() => output("cp", ["-a", ...sources, target]));
}
