import { isIPv4 } from "node:net";
import type { ContainerEvent, ContainerRecord } from "../engine/container";
import type { DockerEvent, DockerRecord } from "./api";
import { recordEvidence } from "./evidence";
import { makerOf } from "./labels";

const SIGKILL = 9;

/** Docker writes year 1 for a time that has not come. */
const timeOf = (text: string | undefined): string | null =>
  Date.parse(text ?? "") > 0 ? new Date(text ?? "").toISOString() : null;

function healthOf({ State: { Health } }: DockerRecord): ContainerRecord["health"] {
  const status = (["starting", "healthy", "unhealthy"] as const).find((known) => known === Health?.Status);
  return status ? { status, output: Health?.Log?.at(-1)?.Output ?? "" } : null;
}

function restartOf({ HostConfig, RestartCount, State }: DockerRecord): ContainerRecord["restart"] {
  const { Name, MaximumRetryCount } = HostConfig.RestartPolicy ?? {};
  return {
    when: Name === "on-failure" ? Name : Name === "always" || Name === "unless-stopped" ? "always" : "never",
    count: RestartCount ?? 0,
    most: MaximumRetryCount || Infinity,
    waiting: State.Restarting,
  };
}

export function toRecord(record: DockerRecord, host: string): ContainerRecord {
  const { Config, State } = record;
  const addresses = Object.values(record.NetworkSettings?.Networks ?? {}).map(({ IPAddress }) => IPAddress);
  return {
    id: record.Id,
    name: record.Name.replace(/^\//, ""),
    host,
    image: Config.Image,
    imageId: record.Image,
    labels: Config.Labels ?? {},
    command: [record.Path, ...(record.Args ?? [])],
    envNames: (Config.Env ?? []).map((entry) => entry.split("=")[0] ?? ""),
    runtime: record.HostConfig.Runtime ?? null,
    tty: Config.Tty,
    address: addresses.find((address) => isIPv4(address)) ?? null,
    maker: makerOf(Config.Labels),
    // Docker calls a container running while it waits to restart it.
    running: State.Running && !State.Restarting,
    pid: State.Pid,
    createdAt: timeOf(record.Created) ?? "",
    startedAt: timeOf(State.StartedAt),
    finishedAt: timeOf(State.FinishedAt),
    exitCode: State.ExitCode,
    oomKilled: State.OOMKilled,
    // Each layer of the runtime puts its own words before the cause.
    startError: State.Error?.replace(/^.*unable to start container process: /s, "") || null,
    paused: State.Paused,
    health: healthOf(record),
    restart: restartOf(record),
    autoRemove: record.HostConfig.AutoRemove ?? false,
    interactive: Config.StdinOnce,
    ownNetwork: !/^(host$|none$|container:)/.test(record.HostConfig.NetworkMode ?? ""),
    evidence: recordEvidence(record),
  };
}

/** Null for an event that changes nothing that limitproof watches. */
export function toEvent({ Action, Actor, timeNano }: DockerEvent, host: string): ContainerEvent | null {
  const { name = Actor.ID, image = "unknown", ...attributes } = Actor.Attributes ?? {};
  const common = { containerId: Actor.ID, at: new Date(timeNano / 1e6), maker: makerOf(attributes) };
  switch (Action.replace(/:.*/s, "")) {
    case "create":
      return { ...common, type: "created" };
    case "start":
      return { ...common, type: "started", name, host, image, labels: attributes };
    case "update":
    case "rename":
    case "pause":
    case "unpause":
    case "health_status":
      return { ...common, type: "changed" };
    case "stop":
      return { ...common, type: "stopped" };
    // Podman says "remove".
    case "destroy":
    case "remove":
      return { ...common, type: "removed" };
    case "oom":
      return { ...common, type: "oom" };
    case "kill":
      return { ...common, type: "signalled", signal: Number(attributes.signal ?? SIGKILL) };
    case "die": {
      const exitCode = parseInt(attributes.exitCode ?? attributes.containerExitCode ?? "");
      return { ...common, type: "ended", exitCode: Number.isNaN(exitCode) ? null : exitCode };
    }
    default:
      return Action.startsWith("exec") ? { ...common, type: "exec" } : null;
  }
}
