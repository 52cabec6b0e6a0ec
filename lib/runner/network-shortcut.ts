import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isPlainRuntime } from "../kernel/inside";
import type { Session } from "../monitor/session";
import type { SandboxPlan } from "./sandbox-spec";

export const HOSTS = "127.0.0.1\tlocalhost\n::1\tip6-localhost ip6-loopback\n";
const FIRST_DOCKER_WITHOUT_HOOK = 28;

/**
 * An older Docker starts a second dockerd for each container's network, even `none`, which is a third of a sandbox's
 * cost. `NetworkDisabled` skips that and gives the same empty namespace, but no /etc/hosts, so ours is mounted.
 */
export class NetworkShortcut {
  private hostsFile: string | null | undefined;

  constructor(
    private readonly session: Session,
    private readonly dataDir: string,
  ) {}

  /** The file to mount, or null where the engine must set the network up. */
  hostsFileFor({ limits, runtime }: SandboxPlan): string | null {
    const { facts, host } = this.session;
    const pays = facts.product === "docker" && parseInt(facts.version) < FIRST_DOCKER_WITHOUT_HOOK;
    // With a writable root, a program may expect to write that file.
    const fits = limits.network && limits.readOnlyRoot && isPlainRuntime(runtime ?? facts.defaultRuntime);
    if (!pays || !fits || host.readFrom !== "host") return null;
    if (this.hostsFile === undefined) this.hostsFile = this.write();
    return this.hostsFile;
  }

  /** For an engine that cannot mount the file, as when limitproof runs in a container. */
  giveUp(): void {
    this.hostsFile = null;
  }

  private write(): string | null {
    const file = join(this.dataDir, "sandbox-hosts");
    try {
      // Another engine's sandboxes may be reading the old one.
      rmSync(file, { force: true });
      writeFileSync(file, HOSTS);
      chmodSync(file, 0o644);
      return file;
    } catch {
      return null;
    }
  }
}
