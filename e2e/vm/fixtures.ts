import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { DockerRecord } from "../../lib/docker/api";
import type { HostReading } from "../../lib/docker/host/reading";
import type { StatsFrame } from "../../lib/docker/stats";

/** By path. A file that did not exist has no entry. */
export type KernelFiles = Record<string, string>;

export interface ContainerFixture {
  /** The fields of inspect that a verdict reads. */
  record: DockerRecord;
  files: KernelFiles;
  /** Two readings, some seconds apart, of the cgroup's counters and the engine's stats. */
  moments: { clockMs: number; counters: KernelFiles; stats: StatsFrame }[];
  /** What a shell in the container printed of the same files. */
  inside: string;
}

/** record-fixtures.ts writes every file here from the guest. None is edited by hand. */
export const fixturePath = (kind: "hosts" | "containers", name: string): string =>
  join(import.meta.dirname, "fixtures", kind, `${name}.json`);

export function recordedHost(name: string): HostReading {
  return JSON.parse(readFileSync(fixturePath("hosts", name), "utf8")) as HostReading;
}

export function recordedContainer(name: string): ContainerFixture {
  return JSON.parse(readFileSync(fixturePath("containers", name), "utf8")) as ContainerFixture;
}
