import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { removeStartedContainers, TEST_IMAGE } from "../../e2e/lab/engines";
import { cgroupFile } from "../../e2e/lab/cgroup-file";
import type { LabServer } from "../../e2e/lab/server";
import { parseSize, type LiveMessage } from "../../lib/contract";
import { print, spread, sum } from "./figures";
import { inParallel, LIMIT_FLAGS, withServer, type Stage } from "./stage";

const CPU_MS = 10_000;
const [NEW_CONTAINERS, DRIFTS] = [10, 10];
const [EXECUTIONS, LOAD_MS] = [1000, 600_000];

const eightLoops = (ms: number): string[] => {
  const loop = `timeout ${Math.ceil(ms / 1000)} sh -c 'while :; do :; done'`;
  return [...LIMIT_FLAGS, TEST_IMAGE, "sh", "-c", `for i in 1 2 3 4 5 6 7 8; do ${loop} & done; wait`];
};

/** When a viewer first hears of something that `act` has caused. */
async function heardAt(
  server: LabServer,
  act: () => Promise<void> | void,
  shows: (message: LiveMessage) => boolean,
): Promise<number> {
  let acting: Promise<void> | void = undefined;
  for await (const message of server.client.watch()) {
    if (message.type === "snapshot") acting = act();
    else if (shows(message)) break;
  }
  const at = Date.now();
  await acting;
  return at;
}

async function gauges({ engine }: Stage, server: LabServer): Promise<void> {
  const busy = await engine.run(...eightLoops(3 * CPU_MS));
  const holder = await engine.run(
    ...LIMIT_FLAGS,
    TEST_IMAGE,
    "python3",
    "-c",
    "import time; held = b'x' * (100 << 20); time.sleep(60)",
  );
  const usage = await cgroupFile(engine, busy, "cpuacct.usage");
  await sleep(3000);
  const [from, before] = [Date.now(), Number(readFileSync(usage, "utf8"))];
  await sleep(CPU_MS);
  const kernel = (Number(readFileSync(usage, "utf8")) - before) / 1e4 / (Date.now() - from);

  const sandbox = await server.client.getSandbox(busy.slice(0, 16));
  const { items } = await server.client.listSamples(sandbox.activeExecutionIds[0] ?? "");
  const percents = items.filter(({ at }) => Date.parse(at) > from).map(({ cpuPercent }) => cpuPercent ?? NaN);
  print("CPU over 10 s", `gauge ${(sum(percents) / percents.length).toFixed(1)}%`, `kernel ${kernel.toFixed(1)}%`);
  print(
    "PIDs",
    `gauge ${sandbox.sample?.pids}`,
    `kernel ${readFileSync(await cgroupFile(engine, busy, "pids.current"), "utf8").trim()}`,
  );
  const stats =
    parseSize((await engine.docker("stats", "--no-stream", "--format", "{{.MemUsage}}", holder)).split("/")[0] ?? "") ??
    NaN;
  const memory = (await server.client.getSandbox(holder.slice(0, 16))).sample?.memoryBytes ?? NaN;
  print(
    "memory",
    `gauge ${memory} B`,
    `docker stats ${stats} B`,
    `${((100 * (memory - stats)) / stats).toFixed(2)}% apart`,
  );
  await removeStartedContainers();
}

async function delays({ engine, scaled }: Stage, server: LabServer): Promise<void> {
  const [shown, caught]: [number[], number[]] = [[], []];
  let id = "";
  for (let round = 0; round < scaled(NEW_CONTAINERS); round++) {
    const start = async (): Promise<void> => void (id = await engine.run(...LIMIT_FLAGS, TEST_IMAGE, "sleep", "600"));
    const at = await heardAt(server, start, ({ type }) => type === "sandbox");
    shown.push(at - Date.parse(await engine.docker("inspect", "--format", "{{.State.StartedAt}}", id)));
  }
  const file = await cgroupFile(engine, id, "pids.max");
  for (let round = 0; round < scaled(DRIFTS); round++) {
    let changedAt = 0;
    const change = (to: string, flagged: boolean): Promise<number> => {
      const write = (): void => {
        writeFileSync(file, to);
        changedAt = Date.now();
      };
      return heardAt(server, write, (message) => message.type === "sandbox" && message.data.flagged === flagged);
    };
    // Straight after a check, which is the longest wait.
    caught.push((await change("max", true)) - changedAt);
    await change("64", false);
  }
  print("a new container shows after", spread(shown));
  print("a limit lost in the kernel is flagged after", spread(caught));
  await removeStartedContainers();
}

export function accuracy(stage: Stage): Promise<void> {
  return withServer({ engines: { engine: stage.engine } }, async (server) => {
    await gauges(stage, server);
    await delays(stage, server);
  });
}

/** Programs that press on each limit, beside a container that is throttled all the while. */
export function falseFlags({ engine, scaled }: Stage): Promise<void> {
  const programs = [
    "print(1)",
    "import time\nwhile time.process_time() < 0.1: pass",
    "b'x' * (300 << 20)",
    "import os, time\nfor _ in range(80):\n    if os.fork() == 0: time.sleep(5); os._exit(0)",
    "open('/dev/shm/full', 'wb').write(bytes(20 << 20))",
  ];
  return withServer({ engines: { engine } }, async ({ client }) => {
    const load = await engine.run(...eightLoops(scaled(LOAD_MS)));
    let turn = 0;
    await inParallel(scaled(EXECUTIONS), 4, () =>
      client.run({ image: TEST_IMAGE, code: programs[turn++ % programs.length] }),
    );
    await engine.docker("wait", load);
    const { total, byAssurance } = await client.getTotals();
    const counts = Object.entries(byAssurance).filter(([, count]) => count > 0);
    print(
      `${total - 1} executions, and a load of ${scaled(LOAD_MS) / 1000} s`,
      ...counts.map(([name, count]) => `${count} ${name}`),
    );
    await removeStartedContainers();
  });
}
