import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import type { Execution, ExecutionRequest, ExecutionSummary } from "../../lib/contract";
import { INSTANCE_LABEL } from "../../lib/docker/labels";
import { packagePath } from "../../lib/util/package-path";
import { sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { damageIn, ownContainers } from "../lab/inspect-server";
import { startServer, type LabServer } from "../lab/server";

/** `npm run test:crash` sets 200. */
const KILLS = Number(process.env.CRASH_KILLS ?? 20);
/** Each has a data folder of its own. One server alone would leave a core idle while it starts. */
const SERVERS = 2;
const PRELOAD = `--import ${pathToFileURL(packagePath("e2e/lab/die-at-write.js"))}`;

type Aim = { pattern: string; moment: "before" | "committed" } | "while-making-sandboxes" | "among-answers";
const AIMS: Aim[] = [
  "among-answers",
  { pattern: "INTO WorkspaceFile", moment: "committed" },
  "while-making-sandboxes",
  { pattern: "INTO WorkspaceFile", moment: "before" },
  "among-answers",
  { pattern: "UPDATE Execution .* finished exited", moment: "committed" },
  "among-answers",
  { pattern: "INTO Artifact", moment: "before" },
  "while-making-sandboxes",
  { pattern: "INTO Execution .* managed", moment: "committed" },
];

/** What callers were told, by all the servers that used one data folder. */
interface Told {
  dataDir?: string;
  answered: Execution[];
  accepted: string[];
}

/** Each program writes its own mark, which is also its label, and a step adds that to two files of its workspace. */
function marked(workspace?: string): ExecutionRequest {
  const mark = randomUUID();
  return { language: "shell", code: `echo ${mark} | tee proof | tee -a first second`, workspace, labels: { mark } };
}

async function killOnce(engine: LabEngine, told: Told, aim: Aim, delayMs: number): Promise<void> {
  const env = typeof aim === "string" ? {} : { NODE_OPTIONS: PRELOAD, DIE_AT_WRITE: JSON.stringify(aim) };
  const server = await startServer({ engines: { engine }, dataDir: told.dataDir, config: "pool: {size: 1}", env });
  onTestFinished(async () => void (await server.stop("SIGKILL")));
  told.dataDir = server.dataDir;
  if (aim === "while-making-sandboxes") {
    told.accepted.push((await server.client.run({ language: "shell", code: "sleep 25", wait: false })).id);
  }

  let onAnswer = () => {};
  const firstAnswer = new Promise<void>((resolve) => (onAnswer = resolve));
  const keepBusy = async (workspace?: string) => {
    for (let count = 0; count < 100; count++) {
      const answer = await server.client.run(marked(workspace)).catch((error: unknown) => {
        expect(error).toMatchObject({ code: "unreachable" });
      });
      if (!answer) return;
      told.answered.push(answer);
      onAnswer();
    }
    throw new Error(`The server never reached the write ${JSON.stringify(aim)}.`);
  };
  const load = Promise.all([keepBusy("steps"), keepBusy()]);
  if (aim === "among-answers") await Promise.race([firstAnswer.then(() => sleep(delayMs / 4)), load]);
  else await (aim === "while-making-sandboxes" ? sleep(delayMs) : load);
  await server.stop("SIGKILL");
  await load;
  expect(server.process.signalCode).toBe("SIGKILL");
}

async function historyOf({ client }: LabServer): Promise<ExecutionSummary[]> {
  const all: ExecutionSummary[] = [];
  for (let cursor: string | undefined, more = true; more; more = cursor !== undefined) {
    const page = await client.listExecutions({ kind: "managed", limit: 200, cursor });
    all.push(...page.items);
    cursor = page.nextCursor ?? undefined;
  }
  return all.reverse();
}

async function expectNothingLost(server: LabServer, { answered, accepted }: Told): Promise<void> {
  const { client } = server;
  for (const answer of answered) {
    expect(answer).toMatchObject({ outcome: "exited", stdout: `${answer.request.labels.mark}\n` });
    expect(await client.getExecution(answer.id)).toEqual(answer);
    expect(Buffer.from(await client.getArtifact(answer.id, "proof")).toString()).toBe(answer.stdout);
  }
  for (const id of accepted) expect((await client.getExecution(id)).outcome).toBe("interrupted");

  const history = await historyOf(server);
  expect(new Set(history.map(({ outcome }) => outcome))).toEqual(new Set(["exited", "interrupted"]));
  // The workspace has exactly the steps that history calls exited, answered or not, in their order.
  const steps = history.filter(({ request, outcome }) => request.workspace && outcome === "exited");
  const marks = steps.map(({ request }) => `${request.labels.mark}\n`).join("");
  expect(steps.length).toBeGreaterThan(0);
  expect((await client.run({ command: "cat first second", workspace: "steps" })).stdout).toBe(marks + marks);
}

it(
  `loses no answer, half applies no step and leaves no container, through ${KILLS} kills under load`,
  async () => {
    const engine = await sharedEngine("ok");
    const anothers = ["--label", `${INSTANCE_LABEL}=another-instance`, "--name", `limitproof-${randomUUID()}`];
    const bystanders = await Promise.all(
      [[], anothers].map((flags) => engine.run(...flags, TEST_IMAGE, "sleep", "3600")),
    );
    const states = () => engine.docker("inspect", "--format", "{{json .State}}", ...bystanders);
    const untouched = await states();

    const killMany = async (seed: number) => {
      const told: Told = { answered: [], accepted: [] };
      const delays = fc.sample(fc.noBias(fc.nat(400)), { seed, numRuns: Math.ceil(KILLS / SERVERS) });
      for (const [round, delayMs] of delays.entries())
        await killOnce(engine, told, AIMS[round % AIMS.length]!, delayMs);
      return told;
    };
    for (const told of await Promise.all(Array.from({ length: SERVERS }, (_, seed) => killMany(seed)))) {
      const server = await startServer({ engines: { engine }, dataDir: told.dataDir });
      onTestFinished(async () => void (await server.stop()));
      await expectNothingLost(server, told);
      await expect.poll(() => ownContainers(engine, server)).toEqual([]);
      const observed = await server.client.listExecutions({ kind: "observed", state: "running", limit: 200 });
      expect(observed.items.filter(({ containerId }) => bystanders.includes(containerId!))).toHaveLength(2);
      await server.stop();
      expect(await damageIn(server.dataDir)).toEqual([]);
    }
    expect(await states()).toBe(untouched);
  },
  120_000 + KILLS * 10_000,
);
