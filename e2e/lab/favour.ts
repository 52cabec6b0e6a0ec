import assert from "node:assert";
import { writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { cgroupFile } from "./cgroup-file";
import { TEST_IMAGE, type LabEngine } from "./engines";
import { whyNoLab } from "./needs";

const SHARES = { usual: 1024, favoured: 8192 };

/**
 * Puts a lab engine's containers ahead of the machine's other work, until the returned function is called. A load with no
 * CPU limit then gets clearly more than a limited one, even on a busy machine, and a limited one gets all of its
 * limit. Every test that measures a share of the CPU needs this. It leaves a user's own engine as it is.
 */
export async function favour(engine: LabEngine): Promise<() => void> {
  if (whyNoLab()) return () => {};
  const id = await engine.run("--network", "none", TEST_IMAGE, "sleep", "120");
  const parent = dirname(dirname(await cgroupFile(engine, id, "cpu.shares")));
  await engine.docker("rm", "--force", id);
  assert(basename(parent).startsWith("limitproof-"), `${parent} is not the lab engine's own cgroup`);
  const set = (shares: number) => writeFileSync(join(parent, "cpu.shares"), String(shares));
  set(SHARES.favoured);
  return () => set(SHARES.usual);
}
