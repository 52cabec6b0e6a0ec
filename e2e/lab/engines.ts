import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../../lib/contract";
import { STARTER_IMAGE } from "../../lib/images/starter-image";
import { Daemon } from "../../scripts/daemon/daemon";
import { until } from "../../scripts/setup/until";
import { labEngine, type LabEngine } from "./lab-engine";
import { runFolder } from "./lab-run";
import { whyNoLab } from "./needs";
import { startWithImage } from "./test-image";
import { usersEngine } from "./users-engine";

export { removeStartedContainers, type LabEngine } from "./lab-engine";
export { lacks } from "./needs";

/** Has sh with the usual tools, python3 and node. */
export const TEST_IMAGE = STARTER_IMAGE;

export interface EngineOptions {
  /** Controllers to hide from the daemon, such as ["memory", "pids"]. */
  hide?: string[];
  rootless?: boolean;
  /** More flags for dockerd. */
  flags?: string[];
  /** False leaves the engine with no image at all. */
  image?: boolean;
}

export interface PrivateEngine extends LabEngine {
  /** The daemon's, while it runs. */
  readonly pid: number;
  /** Stops the daemon and keeps its data, as an outage would. */
  stop(): Promise<void>;
  /** Kills the daemon and its containers at once, as a power cut would. */
  crash(): Promise<void>;
  /** `changes` last for this start only. */
  start(changes?: Pick<EngineOptions, "hide">): Promise<void>;
  /** Removes the daemon with its containers, cgroups and data. The end of the run does so too. */
  down(): Promise<void>;
}

const KINDS = {
  ok: {},
  "no-cpu": { hide: ["cpu"] },
  "no-memory-pids": { hide: ["memory", "pids"] },
  rootless: { rootless: true },
  unconfined: { flags: ["--seccomp-profile", "unconfined"] },
} satisfies Record<string, EngineOptions>;
export type EngineKind = keyof typeof KINDS;

/** Started by the first test of the run that asks, in whichever process. Leave it running and unchanged. */
export async function sharedEngine(kind: EngineKind): Promise<LabEngine> {
  if (kind === "ok" && whyNoLab()) return labEngine(await usersEngine(), true);
  requireLab();
  const daemon = new Daemon(join(runFolder(), kind));
  const result = `${daemon.folder}.result`;
  // Making the folder is the lock: a recursive mkdir returns a path only to the caller that made it.
  if (mkdirSync(daemon.folder, { recursive: true, mode: 0o700 })) {
    // Docker 20.10 takes that word for the name of a file, and an empty profile filters nothing.
    if (kind === "unconfined") writeFileSync(join(daemon.folder, "unconfined"), "{}");
    const failure = await startWithImage(daemon, { ...KINDS[kind], ownNetwork: true }).then(() => "", messageOf);
    writeFileSync(result, `${failure}\n`);
  }
  await until(`the ${kind} engine`, () => existsSync(result) && readFileSync(result, "utf8").endsWith("\n"));
  const failure = readFileSync(result, "utf8").trim();
  if (failure) throw new Error(failure);
  return labEngine(daemon.url, true);
}

/** An engine for one test to stop, kill or fill. */
export async function privateEngine({ image = true, ...rest }: EngineOptions = {}): Promise<PrivateEngine> {
  requireLab();
  const daemon = new Daemon(mkdtempSync(join(runFolder(), "p")));
  const options = { ...rest, ownNetwork: true };
  await (image ? startWithImage(daemon, options) : daemon.start(options));
  return {
    ...labEngine(daemon.url, false),
    get pid() {
      const { pid } = daemon;
      if (!pid) throw new Error("This engine is not running.");
      return pid;
    },
    stop: () => daemon.stop(),
    crash: () => daemon.kill(),
    start: (changes) => daemon.start({ ...options, ...changes }),
    down: async () => {
      await daemon.kill();
      await rm(daemon.folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

function requireLab(): void {
  const reason = whyNoLab();
  if (reason) throw new Error(`This engine cannot be made, as ${reason}. Declare the need with lacks("lab").`);
}
