// What agents' work costs: a REPL's step, a step in a large workspace, and the server's memory under large files.
import { randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { sharedEngine, TEST_IMAGE, type LabEngine } from "../e2e/lab/engines";
import { ownRun } from "../e2e/lab/lab-run";
import type { LabServer } from "../e2e/lab/server";
import { MIB, type ExecutionRequest } from "../lib/contract";
import { bodyOf } from "../lib/copy/copy";
import { median, print, ratio, spread, timed } from "./speed/figures";
import { residentMb } from "./speed/meters";
import { LIMIT_FLAGS, withServer } from "./speed/stage";

const [ROUNDS, FILES, FILE_MIB] = [20, 10_000, 200];
/** A model takes longer than this to write its next step. */
const THINK_MS = 2000;

async function run({ client }: LabServer, request: ExecutionRequest): Promise<void> {
  const { exitCode, assurance, summary, workspaceNotSaved } = await client.run({ image: TEST_IMAGE, ...request });
  if (exitCode !== 0 || assurance !== "held" || workspaceNotSaved)
    throw new Error(workspaceNotSaved?.message ?? summary);
}

/** Takes the contenders in turn, and prints each against the first. */
async function compare(contenders: Record<string, () => Promise<unknown>>, restMs: number, warmUp = 2): Promise<void> {
  const times = Object.entries(contenders).map(([name, work]) => ({ name, work, ms: [] as number[] }));
  for (let round = -warmUp; round < ROUNDS; round++) {
    for (const { work, ms } of times) {
      await sleep(restMs);
      const took = await timed(work);
      if (round >= 0) ms.push(took);
    }
  }
  for (const { name, ms } of times) print(name, spread(ms), ratio(median(ms), median(times[0]?.ms ?? [])));
}

async function replStep(engine: LabEngine, server: LabServer): Promise<void> {
  const id = await engine.run(...LIMIT_FLAGS, TEST_IMAGE, "sleep", "600");
  const exec = (): Promise<string> => engine.docker("exec", id, "python3", "-c", "print(1)");
  await compare(
    { "docker exec python3 -c": exec, "a REPL's step": () => run(server, { repl: "bare", code: "print(1)" }) },
    200,
    30,
  );
  await engine.docker("rm", "--force", id);
}

async function largeWorkspace(server: LabServer): Promise<void> {
  const fill = `import os
for n in range(${FILES}):
    os.makedirs(f"d{n // 100}", exist_ok=True); open(f"d{n // 100}/{n}", "wb").write(os.urandom(1000))`;
  const change = "open('d0/0', 'a').write('x')";
  await run(server, { workspace: "large", code: fill });
  for (const repl of [false, true]) {
    const step = (workspace: string, code: string) => () =>
      run(server, { workspace, code, ...(repl && { repl: workspace }) });
    const kind = repl ? "REPL" : "program";
    await compare(
      {
        [`${kind}, empty workspace`]: step("empty", "pass"),
        [`${kind}, changes 1 of ${FILES} files`]: step("large", change),
      },
      repl ? 200 : THINK_MS,
    );
  }
}

async function largeFile(server: LabServer): Promise<void> {
  const { client, process } = server;
  const measure = async (what: string, work: () => Promise<unknown>): Promise<void> => {
    let peak = 0;
    const before = residentMb(process.pid);
    using _meter = setInterval(() => (peak = Math.max(peak, residentMb(process.pid))), 20);
    print(
      what,
      `${((await timed(work)) / 1000).toFixed(1)} s`,
      `server ${before.toFixed(0)} MB before, ${peak.toFixed(0)} MB at the peak`,
    );
  };
  const chunks = function* (): Generator<Buffer> {
    for (let count = 0; count < FILE_MIB; count++) yield randomBytes(MIB);
  };
  await measure(`upload ${FILE_MIB} MiB`, () => client.putFile("file", "f", bodyOf(Readable.from(chunks()))));
  await measure("a step that changes it", () => run(server, { workspace: "file", command: "echo x >>f" }));
  await measure("download it", async () => (await client.getFile("file", "f")).body?.pipeTo(new WritableStream()));
}

const closeRun = ownRun();
try {
  const engine = await sharedEngine("ok");
  const parts = { repl: (server: LabServer) => replStep(engine, server), workspace: largeWorkspace, file: largeFile };
  for (const [name, part] of Object.entries(parts)) {
    if (process.argv.length === 2 || process.argv.includes(name)) await withServer({ engines: { engine } }, part);
  }
} finally {
  await closeRun();
}
