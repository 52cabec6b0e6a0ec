// What the engine alone charges for a run, with no server, and how much of that is the exec that a sandbox needs.
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import Docker from "dockerode";
import { TEST_IMAGE } from "../../e2e/lab/engines";
import { MIB } from "../../lib/contract";
import { median, print, ratio, timed } from "./figures";
import { machineCpuMs } from "./meters";
import { dockerRun, inParallel, type Stage } from "./stage";

const [ROUNDS, RUNS, CLIENTS] = [3, 64, 8];
const PROGRAM = ["python3", "-c", "print(1)"];
const OUTPUT = { AttachStdout: true, AttachStderr: true };
/** The same limits as `LIMIT_FLAGS`. */
const HOST_CONFIG = {
  NetworkMode: "none",
  Memory: 256 * MIB,
  PidsLimit: 64,
  NanoCpus: 0.5e9,
  ReadonlyRootfs: true,
  Tmpfs: { "/tmp": "size=16m" },
  CapDrop: ["ALL"],
  SecurityOpt: ["no-new-privileges"],
};

async function expectAnswer(stream: NodeJS.ReadableStream): Promise<void> {
  if (!(await text(stream as Readable)).endsWith("1\n")) throw new Error("The program did not print 1.");
}

async function runThroughApi(docker: Docker, withExec: boolean): Promise<void> {
  const Cmd = withExec ? ["sh", "-s"] : PROGRAM;
  const input = { OpenStdin: withExec, StdinOnce: withExec };
  const container = await docker.createContainer({ Image: TEST_IMAGE, Cmd, HostConfig: HOST_CONFIG, ...input });
  try {
    const stream = await container.attach({ stream: true, hijack: true, stdin: withExec, stdout: true });
    await container.start();
    if (withExec) {
      const exec = await container.exec({ Cmd: PROGRAM, ...OUTPUT });
      await expectAnswer(await exec.start({ hijack: true }));
      stream.resume().end();
    } else await expectAnswer(stream);
    await container.wait();
  } finally {
    await container.remove({ force: true });
  }
}

export async function floor(stage: Stage): Promise<void> {
  const docker = new Docker({ socketPath: new URL(stage.engine.url).pathname });
  const count = stage.scaled(RUNS);
  const contenders = Object.entries({
    "docker run": () => dockerRun(stage),
    "the API alone": () => runThroughApi(docker, false),
    "the API alone, with the program in an exec": () => runThroughApi(docker, true),
  }).map(([name, work]) => ({ name, work, rates: [] as number[], cpuMs: [] as number[] }));

  for (let round = 0; round < ROUNDS; round++) {
    for (const { work, rates, cpuMs } of contenders) {
      const before = machineCpuMs();
      rates.push((1000 * count) / (await timed(() => inParallel(count, CLIENTS, work))));
      cpuMs.push((machineCpuMs() - before) / count);
    }
  }
  const baseline = median(contenders[0]?.rates ?? []);
  for (const { name, rates, cpuMs } of contenders) {
    const rate = median(rates);
    print(name, `${rate.toFixed(2)} a second`, ratio(rate, baseline), `${median(cpuMs).toFixed(0)} ms of CPU each`);
  }
}
