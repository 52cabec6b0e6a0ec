import { LIMIT_NAMES, type EngineFacts, type Host, type LimitName } from "../contract";
import { WORKING_FOLDER, type SandboxSpec } from "../engine/sandbox";
import { settingsFor } from "../limits/docker/settings";
import { SANDBOX_UID } from "../limits/each/user";
import type { CreateRequest } from "./api";

/** The holder has the program's uid, so that it can kill it, and another gid, so that the program cannot open its streams. */
const HOLDER_GID = SANDBOX_UID - 1;
export const HOSTS_PATH = "/etc/hosts";

/** How a spec is fitted to what one engine can do. */
export interface EngineFit {
  /** The limits that it has rejected, each with its reason. */
  rejected: ReadonlyMap<LimitName, string>;
  /** A file to mount as /etc/hosts, in place of having the engine set the network up. */
  hostsFile: string | null;
  sysctl: boolean;
}

export function programUser({ limits }: SandboxSpec): string {
  return limits.user === null ? "0:0" : `${SANDBOX_UID}:${SANDBOX_UID}`;
}

/** Every place that would be writable anyway becomes scratch space, so that it has a size. */
function scratchPaths(facts: EngineFacts, { image }: SandboxSpec): string[] {
  const volumes = image.volumes.map((path) => path.replace(/^\/*/, "/").replace(/\/+$/, ""));
  const podman = facts.product === "podman" ? ["/run", "/var/tmp"] : [];
  return [...new Set([WORKING_FOLDER, "/dev/shm", ...podman, ...volumes])].filter(Boolean);
}

/** The create request, without the limits that the engine has rejected. */
export function sandboxRequest(
  { facts, host, labels }: { facts: EngineFacts; host: Host; labels: Record<string, string> },
  spec: SandboxSpec,
  { rejected, hostsFile, sysctl }: EngineFit,
): CreateRequest {
  // Swap can be set only together with memory.
  const asked = LIMIT_NAMES.filter((name) => !rejected.has(name) && !(name === "swap" && rejected.has("memory")));
  const context = { limits: spec.limits, engine: facts, scratchPaths: scratchPaths(facts, spec), disks: host.disks };
  const { User, HostConfig } = settingsFor(context, asked);
  return {
    Image: spec.image.id,
    Entrypoint: ["sh"],
    Cmd: ["-s"],
    User: `${User}:${HOLDER_GID}`,
    Healthcheck: { Test: ["NONE"] },
    Labels: labels,
    // When limitproof's connection drops, the holder reads end of file, and the sandbox removes itself.
    OpenStdin: true,
    StdinOnce: true,
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
    // The holder ignores SIGTERM, so an engine that is stopping should not wait for it.
    StopSignal: "SIGKILL",
    ...(hostsFile !== null && { NetworkDisabled: true }),
    HostConfig: {
      ...HostConfig,
      AutoRemove: true,
      Init: false,
      IpcMode: "private",
      Ulimits: [...((HostConfig.Ulimits ?? []) as object[]), { Name: "core", Soft: 0, Hard: 0 }],
      // System V segments would stay charged to the sandbox after the program has gone.
      ...(sysctl && { Sysctls: { "kernel.shm_rmid_forced": "1" } }),
      ...(facts.cgroupVersion === 2 && { CgroupnsMode: "private" }),
      ...(hostsFile !== null && { Mounts: [{ Type: "bind", Source: hostsFile, Target: HOSTS_PATH, ReadOnly: true }] }),
      ...(spec.runtime !== null && { Runtime: spec.runtime }),
    },
  };
}
