import { LIMIT_NAMES, type LimitName, type Limits } from "../contract";
import type { ContainerSpec, ImageRecord } from "../engine/engine";
import { SANDBOX_UID } from "../limits/each/user";
import { settingsFor } from "../limits/settings";
import type { Session } from "../monitor/session";
import { WORKING_FOLDER } from "./holder";

const HOLDER_GID = SANDBOX_UID - 1;
export const HOSTS_PATH = "/etc/hosts";

/** What a sandbox is made from. Two with the same plan can stand in for each other. */
export interface SandboxPlan {
  image: ImageRecord;
  limits: Limits;
  runtime: string | null;
}

/** How a plan is fitted to what one engine can do. */
export interface EngineFit {
  /** The limits that it has rejected, each with its reason. */
  rejected: ReadonlyMap<LimitName, string>;
  /** A file to mount as /etc/hosts, in place of having the engine set the network up. */
  hostsFile: string | null;
  sysctl: boolean;
}

export function programUser({ limits }: SandboxPlan): string {
  return limits.user === null ? "0:0" : `${SANDBOX_UID}:${SANDBOX_UID}`;
}

/** Every place that would be writable anyway becomes scratch space, so that it has a size. */
function scratchPaths({ facts }: Session, { image }: SandboxPlan): string[] {
  const volumes = Object.keys(image.Config?.Volumes ?? {}).map((path) => path.replace(/^\/*/, "/").replace(/\/+$/, ""));
  const podman = facts.product === "podman" ? ["/run", "/var/tmp"] : [];
  return [...new Set([WORKING_FOLDER, "/dev/shm", ...podman, ...volumes])].filter(Boolean);
}

/** The create request, without the limits that the engine has rejected. */
export function sandboxSpec(
  session: Session,
  plan: SandboxPlan,
  { rejected, hostsFile, sysctl }: EngineFit,
): ContainerSpec {
  const { facts, host } = session;
  // Swap can be set only together with memory.
  const asked = LIMIT_NAMES.filter((name) => !rejected.has(name) && !(name === "swap" && rejected.has("memory")));
  const context = { limits: plan.limits, engine: facts, scratchPaths: scratchPaths(session, plan), disks: host.disks };
  const { User, HostConfig } = settingsFor(context, asked);
  return {
    Image: plan.image.Id,
    Entrypoint: ["sh"],
    Cmd: ["-s"],
    User: `${User}:${HOLDER_GID}`,
    Healthcheck: { Test: ["NONE"] },
    Labels: session.labels,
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
      Ulimits: [{ Name: "core", Soft: 0, Hard: 0 }],
      // System V segments would stay charged to the sandbox after the program has gone.
      ...(sysctl && { Sysctls: { "kernel.shm_rmid_forced": "1" } }),
      ...(facts.cgroupVersion === 2 && { CgroupnsMode: "private" }),
      ...(hostsFile !== null && { Mounts: [{ Type: "bind", Source: hostsFile, Target: HOSTS_PATH, ReadOnly: true }] }),
      ...(plan.runtime !== null && { Runtime: plan.runtime }),
    },
  };
}
