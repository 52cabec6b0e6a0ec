import { existsSync, realpathSync } from "node:fs";
import type { EngineFacts, Host } from "../contract";
import type { RawEvidence } from "../kernel/source";
import { RECORD_FIELDS } from "../limits/docker/binding";
import { USUAL_SOCKETS } from "../limits/host-paths";
import { inCgroup } from "../limits/registry";
import type { DockerRecord } from "./api";

const only =
  (...names: string[]) =>
  (fields: unknown): unknown =>
    fields && Object.fromEntries(Object.entries(fields).filter(([name]) => names.includes(name)));
const eachOnly =
  (...names: string[]) =>
  (list: unknown): unknown =>
    (list as unknown[] | null)?.map(only(...names));

/** Evidence is stored, and these fields can hold a log service's token or a network share's password. */
const EXCERPTS: Record<string, (field: unknown) => unknown> = {
  "HostConfig.LogConfig": (field) => {
    const log = field as { Type?: string; Config?: object } | null;
    return log && { Type: log.Type, Config: only("max-size", "max-file")(log.Config) };
  },
  "HostConfig.Mounts": eachOnly("Type", "Target", "TmpfsOptions"),
  // The engine lists these in a new order each time, which would read as a change.
  Mounts: (field) =>
    eachOnly(
      "Type",
      "Source",
      "Destination",
      "RW",
    )((field as { Destination: string }[] | null)?.toSorted((a, b) => (a.Destination < b.Destination ? -1 : 1))),
};

export function recordEvidence(record: DockerRecord): RawEvidence[] {
  return RECORD_FIELDS.map((path) => {
    const field = path
      .split(".")
      .reduce<unknown>((parent, name) => (parent as Record<string, unknown> | null)?.[name], record);
    return {
      key: `inspect/${path}`,
      source: "inspect",
      path,
      raw: JSON.stringify((EXCERPTS[path] ? EXCERPTS[path](field) : field) ?? null),
    };
  });
}

function engineEvidence(facts: EngineFacts): RawEvidence[] {
  const fields = ["product", "cgroupDriver", "seccomp", "noNewPrivileges", "cpus", "memoryBytes"] as const;
  return fields.map((field) => ({
    key: `engine/${field}`,
    source: "engine",
    path: `info: ${field}`,
    raw: String(facts[field]),
  }));
}

/** Docker takes an ask for a controller that it lacks out of the record. Podman, and Docker with no cgroups, keep it. */
function droppedAsks(facts: EngineFacts, host: Host): RawEvidence[] {
  if (facts.product !== "docker" || facts.cgroupDriver === "none") return [];
  return host.controllers
    .filter(({ status }) => status === "missing" || status === "restart-needed")
    .flatMap(({ name, limits }) =>
      limits.filter(inCgroup).map((limit): RawEvidence => ({
        key: `engine/drops/${limit}`,
        source: "engine",
        path: "diagnosis",
        raw: `no ${name} controller`,
      })),
    );
}

/** Where engines' sockets really are, if the host's files can be looked at. */
function socketsOn(host: Host, url: string): string {
  if (host.readFrom !== "host") return "";
  const present = [url.replace(/^unix:\/\//, ""), ...USUAL_SOCKETS].filter((path) => existsSync(path));
  return [...new Set(present.map((path) => realpathSync(path)))].join("\n");
}

export function hostEvidence(facts: EngineFacts, host: Host, url: string): RawEvidence[] {
  const found: RawEvidence[] = [
    { key: "engine/url", source: "engine", path: "address", raw: url },
    { key: "host/swap", source: "kernel", path: "/proc/swaps (total bytes)", raw: String(host.swapBytes ?? "") },
    { key: "host/disks", source: "kernel", path: "/sys/block (disks)", raw: host.disks.join(" ") },
    { key: "host/sockets", source: "kernel", path: "engines' sockets", raw: socketsOn(host, url) },
  ];
  return [...engineEvidence(facts), ...found.filter(({ raw }) => raw !== ""), ...droppedAsks(facts, host)];
}
