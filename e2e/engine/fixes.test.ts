import { writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { output } from "../../scripts/setup/commands";
import { cgroupFile } from "../lab/cgroup-file";
import { lacks } from "../lab/engines";
import { sandboxOf, verdictOf } from "../lab/looking";
import { observing } from "../lab/observing";

const lab = observing();

it.skipIf(lacks("lab"))("gives a command that puts back a quota which the kernel has lost", async () => {
  const { containerId } = await lab.observe("--name lost-quota --cpus 0.2");
  writeFileSync(await cgroupFile(lab.engine, containerId, "cpu.cfs_quota_us"), "-1");
  const { fix } = verdictOf(await sandboxOf(lab.server, containerId, ({ flagged }) => flagged), "cpu");
  expect(fix!.commands).toEqual([`docker -H ${lab.engine.url} update --cpus 0.2 lost-quota`]);

  await output("sh", ["-c", fix!.commands[0]!]);
  const mended = await sandboxOf(lab.server, containerId, ({ flagged }) => !flagged);
  expect(verdictOf(mended, "cpu")).toMatchObject({ status: "enforced", effective: { value: 0.2 }, fix: null });
});
