import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { connect, explainUnreachable } from "../../lib/docker/connect";
import { discoverEndpoints, type Endpoint, type ExplicitEngine } from "../../lib/docker/discovery";
import { findPrograms } from "../../lib/images/find-programs";
import { sha256 } from "../../lib/util/sha256";
import { Daemon } from "../daemon/daemon";
import { installPrograms, isMissing } from "./install-programs";

export interface ReadyEngine {
  /** Null when no engine answers and none could be started. */
  endpoint: Endpoint | null;
  /** Stops the engine if it was started here. */
  release: () => Promise<void>;
}

const NOTHING_TO_RELEASE = (): Promise<void> => Promise.resolve();

/**
 * Finds a running engine. Failing that, it installs Docker unless Podman is there, and as root starts a private daemon in `folder` and names
 * it in DOCKER_HOST. An engine that the user chose is never replaced by another.
 */
export async function ensureEngine(explicit: ExplicitEngine[], folder: string): Promise<ReadyEngine> {
  let found = await findEngine(explicit);
  if (found.mayProvide && isMissing("dockerd")) {
    if (findPrograms("podman").length > 0) {
      const systemctl = process.getuid?.() === 0 ? "systemctl" : "systemctl --user";
      console.log(
        `Podman is installed, but its API socket is off. Turn it on with: ${systemctl} enable --now podman.socket`,
      );
      return { endpoint: null, release: NOTHING_TO_RELEASE };
    }
    await installPrograms(["dockerd", "update-ca-certificates"]);
    found = await findEngine(explicit);
  }
  if (!found.mayProvide || process.getuid?.() !== 0 || isMissing("dockerd")) {
    return { endpoint: found.endpoint, release: NOTHING_TO_RELEASE };
  }

  if (bridgeInUse()) {
    console.log("A Docker daemon on some other socket is using docker0. Name it with --engine or DOCKER_HOST.");
    return { endpoint: null, release: NOTHING_TO_RELEASE };
  }

  const daemon = new Daemon(folder, join("/run/limitproof", sha256(folder).slice(0, 12)));
  const someoneElses = daemon.pid !== null;
  console.log(`No engine is running. Starting a private Docker daemon in ${folder}, until this command ends.`);
  await daemon.start({ endsWithCaller: true });
  process.env.DOCKER_HOST = daemon.url;
  console.log(`For docker, limitproof doctor and limitproof demo to find it: export DOCKER_HOST=${daemon.url}`);
  const release = (): Promise<void> => daemon.stop().finally(() => daemon.kill());
  return { endpoint: (await findEngine([])).endpoint, release: someoneElses ? NOTHING_TO_RELEASE : release };
}

/** A daemon that is told to have no bridge deletes docker0, whoever made it. */
function bridgeInUse(): boolean {
  const ports = "/sys/class/net/docker0/brif";
  return existsSync(ports) && (existsSync("/run/docker.pid") || readdirSync(ports).length > 0);
}

async function findEngine(explicit: ExplicitEngine[]): Promise<{ endpoint: Endpoint | null; mayProvide: boolean }> {
  const endpoints = discoverEndpoints(explicit).sort((a, b) => Number(b.isDefault) - Number(a.isDefault));
  let mayProvide = process.platform === "linux" && endpoints.every(({ origin }) => origin === "socket");
  for (const endpoint of endpoints) {
    try {
      (await connect(endpoint)).api.close();
      return { endpoint, mayProvide: false };
    } catch (error) {
      // An engine that is there but hung or closed to this user needs mending, not a rival.
      const { code } = explainUnreachable(endpoint, error).cause;
      if (code !== "not-installed" && code !== "not-running") mayProvide = false;
    }
  }
  return { endpoint: null, mayProvide };
}
