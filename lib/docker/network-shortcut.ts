import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { EngineFacts, Host } from "../contract";
import type { SandboxSpec } from "../engine/sandbox";
import { runtimeKind } from "../limits/runtime";

export const HOSTS = "127.0.0.1\tlocalhost\n::1\tip6-localhost ip6-loopback\n";
const FIRST_DOCKER_WITHOUT_HOOK = 28;

/**
 * An older Docker starts a second dockerd for each container's network, even `none`, which is a third of a sandbox's
 * cost. `NetworkDisabled` skips that and gives the same empty namespace, but no /etc/hosts, so ours is mounted.
 */
export class NetworkShortcut {
  private hostsFile: string | null = null;
  private tried = false;

  constructor(
    private readonly facts: EngineFacts,
    private readonly dataDir: string,
  ) {}

  /** The file to mount, or null where the engine must set the network up. */
  hostsFileFor({ limits, runtime }: SandboxSpec, host: Host): string | null {
    const { facts } = this;
    const pays = facts.product === "docker" && parseInt(facts.version) < FIRST_DOCKER_WITHOUT_HOOK;
    // With a writable root, a program may expect to write that file.
    const fits = limits.network && limits.readOnlyRoot && runtimeKind(runtime ?? facts.defaultRuntime) === "plain";
    if (!pays || !fits || host.readFrom !== "host") return null;
    if (!this.tried) this.hostsFile = this.write();
    this.tried = true;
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
