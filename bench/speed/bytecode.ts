import { setTimeout as sleep } from "node:timers/promises";
import { TEST_IMAGE, type LabEngine } from "../../e2e/lab/engines";
import { STRIP_BYTECODE } from "../../e2e/lab/strip-bytecode";
import { compiledName } from "../../lib/docker/bytecode";
import { STRICT } from "../../lib/policy/strict";
import { median, print, ratio, spread } from "./figures";
import { withServer, type Stage } from "./stage";

const ROUNDS = 20;
const CODE = "import asyncio, json, re, datetime, random, statistics, subprocess";
/** limitproof compiles only images that are named as Docker Hub's Python, so this one stays without bytecode. */
const LEFT_ALONE = "limitproof-bench/no-bytecode";

async function makeStandIns(engine: LabEngine): Promise<void> {
  const id = await engine.run("--network", "none", TEST_IMAGE, "sh", "-c", STRIP_BYTECODE);
  await engine.docker("wait", id);
  for (const tag of [STRICT.images.python, LEFT_ALONE]) await engine.docker("commit", id, tag);
  await engine.docker("rm", id);
}

export async function bytecode({ engine, scaled }: Stage): Promise<void> {
  await makeStandIns(engine);
  const copy = compiledName(STRICT.images.python) ?? "";
  const contenders = [
    { name: "imports, with the image's own bytecode", image: TEST_IMAGE, cpuMs: [] as number[] },
    { name: "imports, with none", image: LEFT_ALONE, cpuMs: [] },
    { name: "imports, with none until limitproof compiled it", image: STRICT.images.python, cpuMs: [] },
  ];
  await withServer({ engines: { engine }, warm: false }, async ({ client }) => {
    await client.run({ code: "" });
    while ((await engine.docker("images", "--quiet", copy)) === "") await sleep(500);
    for (let round = 0; round < scaled(ROUNDS); round++) {
      for (const { image, cpuMs } of contenders)
        cpuMs.push((await client.run({ image, code: CODE })).usage.cpuMs ?? NaN);
    }
  });
  const baseline = median(contenders[0]?.cpuMs ?? []);
  for (const { name, cpuMs } of contenders) print(name, spread(cpuMs, "ms of CPU"), ratio(median(cpuMs), baseline));
  await engine.docker("rmi", copy, STRICT.images.python, LEFT_ALONE);
}
