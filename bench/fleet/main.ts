// One server that watches many hosts, by simulation: each engine serves copies of a real engine's recorded answers.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { sharedEngine, TEST_IMAGE } from "../../e2e/lab/engines";
import { ownRun, runFolder } from "../../e2e/lab/lab-run";
import type { LabServer } from "../../e2e/lab/server";
import { print, spread, timed } from "../speed/figures";
import { cpuPercents, processCpuMs, residentMb } from "../speed/meters";
import { screen } from "../speed/screen";
import { LIMIT_FLAGS, withServer } from "../speed/stage";
import { addViewer } from "../speed/viewer";
import { record, RecordedEngine } from "./recorded-engine";

const { values } = parseArgs({
  options: { engines: { type: "string", default: "100" }, each: { type: "string", default: "50" } },
});
const [WINDOW_MS, LOSSES, GIVE_UP_MS] = [30_000, 10, 120_000];

/** Resolves once `test` holds, and says how long that took. */
function timeUntil(test: () => Promise<boolean>): Promise<number> {
  return timed(async () => {
    for (const deadline = Date.now() + GIVE_UP_MS; Date.now() < deadline; await sleep(250)) {
      if (await test().catch(() => false)) return;
    }
    throw new Error(`Nothing changed in ${GIVE_UP_MS / 1000} s.`);
  });
}

async function measure(server: LabServer, engines: RecordedEngine[]): Promise<void> {
  const { client, process } = server;
  const memoryOf = async (id = ""): Promise<string | undefined> =>
    (await client.getSandbox(id.slice(0, 16))).verdicts.find(({ limit }) => limit === "memory")?.status;
  const started = await timeUntil(async () => {
    for (const { ids } of engines) if ((await memoryOf(ids.at(-1))) !== "enforced") return false;
    return true;
  });
  print("until every engine is watched", `${(started / 1000).toFixed(1)} s after it listens`);

  const viewer = addViewer(server);
  await sleep(WINDOW_MS / 3);
  const [cpu = NaN] = await cpuPercents(WINDOW_MS, () => processCpuMs(process.pid));
  print("the server, with one viewer", `${cpu.toFixed(0)}% of a core`, `${residentMb(process.pid).toFixed(0)} MB`);
  const delays = engines.slice(-LOSSES).map(async ({ ids: [id = ""], lost }, index) => {
    await sleep(index * 700);
    lost.add(id);
    return timeUntil(async () => (await memoryOf(id)) === "not-enforced");
  });
  print("from a lost limit to its flag", spread(await Promise.all(delays)));
  viewer.destroy();
  await screen(server, WINDOW_MS / 3);
  print("the server, after serving pages", `${residentMb(process.pid).toFixed(0)} MB`);
}

const closeRun = ownRun();
const engines: RecordedEngine[] = [];
try {
  const real = await sharedEngine("ok");
  const answers = await record(real.url, await real.run(...LIMIT_FLAGS, TEST_IMAGE, "sleep", "20"));
  const urls: Record<string, { url: string }> = {};
  for (let index = 0; index < Number(values.engines); index++) {
    const engine = new RecordedEngine(answers, `host-${index}`, Number(values.each));
    engines.push(engine);
    urls[engine.name] = await engine.listen(join(runFolder(), `${engine.name}.sock`));
    // Real engines do not all send at one moment.
    await sleep(1000 / Number(values.engines));
  }
  console.log(`${values.engines} simulated engines, with ${values.each} containers each`);
  await withServer({ engines: urls }, (server) => measure(server, engines));
} finally {
  for (const engine of engines) engine[Symbol.dispose]();
  await closeRun();
}
