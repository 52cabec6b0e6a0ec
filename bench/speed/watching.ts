import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { removeStartedContainers, TEST_IMAGE } from "../../e2e/lab/engines";
import { findPrograms } from "../../lib/images/find-programs";
import { countingProxy } from "./counting-proxy";
import { median, print, ratio, spread } from "./figures";
import { cpuPercents, machineCpuMs, processCpuMs } from "./meters";
import { underNetdata } from "./netdata";
import { screen } from "./screen";
import { inParallel, LIMIT_FLAGS, withServer, type Stage } from "./stage";
import { addViewer, gaugeAges } from "./viewer";

const COUNTS = [20, 200, 500];
const HEADLINE_COUNT = 200;
/** A whole number of the periods at which samples are stored. */
const WINDOW_MS = 20_000;
const SETTLE_MS = 12_000;
const VIEWERS = 50;

const percent = (value: number): string => `${value.toFixed(1)}% of a core`;

async function underDockerStats({ engine, scaled }: Stage): Promise<number> {
  const stats = spawn("docker", ["stats"], { env: { ...process.env, DOCKER_HOST: engine.url }, stdio: "ignore" });
  await sleep(scaled(SETTLE_MS / 2));
  const [machine = NaN] = await cpuPercents(scaled(WINDOW_MS), machineCpuMs);
  stats.kill();
  await once(stats, "exit");
  await sleep(scaled(SETTLE_MS / 2));
  return machine;
}

function underLimitproof({ engine, scaled }: Stage, count: number, viewed = true): Promise<number> {
  return withServer({ engines: { engine } }, async (server) => {
    if (viewed) addViewer(server);
    await sleep(scaled(SETTLE_MS));
    const [machine = NaN] = await cpuPercents(scaled(WINDOW_MS), machineCpuMs);
    const watched = (await server.client.listSandboxes()).filter(
      ({ sample, evidenceFrom }) => sample?.memoryBytes && evidenceFrom === "host",
    );
    if (watched.length < count) throw new Error(`Only ${watched.length} of ${count} containers were being watched.`);
    return machine;
  });
}

async function cost(stage: Stage, count: number, rounds: number): Promise<void> {
  const above = { stats: [] as number[], ours: [] as number[], unseen: [] as number[] };
  for (let round = 0; round < rounds; round++) {
    const [idle = NaN] = await cpuPercents(stage.scaled(WINDOW_MS / 2), machineCpuMs);
    above.ours.push((await underLimitproof(stage, count)) - idle);
    if (count < HEADLINE_COUNT / 5) above.unseen.push((await underLimitproof(stage, count, false)) - idle);
    above.stats.push((await underDockerStats(stage)) - idle);
  }
  const [stats, ours] = [median(above.stats), median(above.ours)];
  print(`${count} containers: docker stats`, percent(stats));
  print(
    `${count} containers: limitproof`,
    percent(ours),
    ratio(ours, stats),
    `${((10 * ours) / count).toFixed(2)} ms a container a second`,
  );
  for (const unseen of above.unseen)
    print(`${count} containers: limitproof, with no viewer`, percent(unseen), ratio(unseen, stats));
}

async function netdataCost({ scaled }: Stage, count: number): Promise<void> {
  const [program] = findPrograms("netdata");
  if (!program) return print(`${count} containers: Netdata`, "not measured, as it is not on the PATH");
  const [idle = NaN] = await cpuPercents(scaled(WINDOW_MS / 2), machineCpuMs);
  print(`${count} containers: Netdata`, percent((await underNetdata(program, count, scaled(WINDOW_MS))) - idle));
}

async function viewers({ engine, scaled }: Stage): Promise<void> {
  const proxy = await countingProxy(engine.url);
  await withServer({ engines: { engine: proxy } }, async (server) => {
    const { pid } = server.process;
    const measure = async (): Promise<{ cpu: number; calls: number }> => {
      await sleep(scaled(SETTLE_MS));
      const before = proxy.calls();
      const [cpu = NaN] = await cpuPercents(scaled(WINDOW_MS), () => processCpuMs(pid));
      return { cpu, calls: proxy.calls() - before };
    };
    print("age of a gauge when it is replaced", spread(await gaugeAges(server, scaled(WINDOW_MS))));
    addViewer(server);
    const one = await measure();
    const crowd = Array.from({ length: VIEWERS - 1 }, () => addViewer(server));
    const many = await measure();
    for (const viewer of crowd) viewer.destroy();
    print("1 viewer", `server ${percent(one.cpu)}`, `${one.calls} engine calls`);
    print(`${VIEWERS} viewers`, `server ${percent(many.cpu)}`, `${many.calls} engine calls`, ratio(many.cpu, one.cpu));
    await screen(server, scaled(WINDOW_MS));
  }).finally(proxy.close);
}

export async function watching(stage: Stage): Promise<void> {
  let running = 0;
  for (const full of COUNTS) {
    const count = stage.scaled(full);
    await inParallel(count - running, 4, () => stage.engine.run(...LIMIT_FLAGS, TEST_IMAGE, "sleep", "3600"));
    running = count;
    await sleep(stage.scaled(SETTLE_MS));
    await cost(stage, count, full === HEADLINE_COUNT ? 3 : 1);
    if (full !== HEADLINE_COUNT) continue;
    await netdataCost(stage, count);
    await viewers(stage);
  }
  await removeStartedContainers();
}
