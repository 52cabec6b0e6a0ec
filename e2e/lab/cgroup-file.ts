import assert from "node:assert";
import { readFileSync } from "node:fs";
import type { LabEngine } from "./engines";

/** A file of a lab container's own cgroup, on v1. */
export async function cgroupFile(engine: LabEngine, containerId: string, file: string): Promise<string> {
  const controller = file.split(".")[0]!;
  const pid = await engine.docker("inspect", "--format", "{{.State.Pid}}", containerId);
  const lines = readFileSync(`/proc/${pid}/cgroup`, "utf8").split("\n");
  const path = lines.map((line) => line.split(":")).find(([, names]) => names?.split(",").includes(controller))![2]!;
  assert(path.includes(containerId), `${path} is not the container's own cgroup`);
  return `/sys/fs/cgroup/${controller}${path}/${file}`;
}
