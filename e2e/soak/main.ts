import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { formatBytes, formatDuration, messageOf, plural, type Execution } from "../../lib/contract";
import { canonicalJson } from "../../lib/util/canonical-json";
import { sha256 } from "../../lib/util/sha256";
import { sharedEngine, TEST_IMAGE } from "../lab/engines";
import { damageIn, metric, ownContainers } from "../lab/inspect-server";
import { labEngine } from "../lab/lab-engine";
import { startServer } from "../lab/server";
import { MIX, type Case } from "./mix";

const ROUNDS = 10;
/** For the pool to refill and the last containers to go, so that each reading is of a server at rest. */
const REST_MS = 3000;
const FLAT = { memoryRatio: 1.2, descriptors: 16 };

const { values: flags } = parseArgs({
  options: {
    executions: { type: "string", default: "2000" },
    clients: { type: "string", default: "20" },
    watch: { type: "string", default: "0" },
    engine: { type: "string" },
  },
});
const [total, clients] = [Number(flags.executions), Number(flags.clients)];
if (!(total >= ROUNDS && clients >= 1))
  throw new Error(`Pass --executions of ${ROUNDS} or more, and --clients of 1 or more.`);

const engine = flags.engine ? labEngine(flags.engine, true) : await sharedEngine("ok");
const bystanders: string[] = [];
while (bystanders.length < Number(flags.watch)) {
  bystanders.push(await engine.run("--network", "none", "--memory", "64m", TEST_IMAGE, "sleep", "14400"));
}
const echo = createServer((request, response) => response.end(request.url)).unref();
await once(echo.listen(0, "127.0.0.1"), "listening");
const listener = `127.0.0.1:${(echo.address() as AddressInfo).port}`;
const config = `profiles: { listed: { limits: { network: { mode: allow, hosts: ["${listener}"] } } } }`;
const server = await startServer({ engines: { soak: engine }, warm: true, config });
const { client } = server;
const problems: string[] = [];
const answers = new Map<string, string>();
const digest = (execution: Execution) => sha256(canonicalJson(execution));

async function run({ request, kill }: Case): Promise<Execution> {
  if (!kill) return client.run(request);
  const { id } = await client.run({ ...request, wait: false });
  for await (const { type, data } of client.watchExecution(id)) {
    if (type === "events" && data.items.some((event) => event.type === "output")) break;
  }
  return client.killExecution(id);
}

async function check(index: number): Promise<void> {
  const planned = MIX[index % MIX.length]!(randomUUID(), listener);
  const answer = await run(planned);
  answers.set(answer.id, digest(answer));
  const expected = { stderr: "", assurance: "held", artifactsOmitted: null, ...planned.expected };
  for (const [field, value] of Object.entries(expected)) {
    const got = answer[field as keyof Execution];
    if (got !== value) problems.push(`${index} (${answer.summary}): ${field} is ${JSON.stringify(got).slice(0, 120)}`);
  }
}

const readings: { memory: number; descriptors: number }[] = [];
const startedAt = performance.now();
let next = 0;
const printRow = (...cells: (string | number)[]) => console.log(cells.map((cell) => String(cell).padEnd(12)).join(""));
printRow("executions", "minutes", "memory", "heap", "descriptors");
for (let round = 1; round <= ROUNDS; round++) {
  const work = async () => {
    while (next < (total * round) / ROUNDS) await check(next++).catch((error) => problems.push(messageOf(error)));
  };
  await Promise.all(Array.from({ length: clients }, work));
  await sleep(REST_MS);
  const names = ["process_resident_memory_bytes", "nodejs_heap_size_used_bytes", "process_open_fds"];
  const [memory = 0, heap = 0, descriptors = 0] = await Promise.all(names.map((name) => metric(server, name)));
  readings.push({ memory, descriptors });
  const minutes = Math.round((performance.now() - startedAt) / 60_000);
  printRow(next, minutes, formatBytes(memory), formatBytes(heap), descriptors);
}
const tookMs = performance.now() - startedAt - ROUNDS * REST_MS;

for (const [id, answered] of answers) {
  const stored = await client.getExecution(id).catch(() => null);
  if (!stored || digest(stored) !== answered) problems.push(`${id} is not stored as it was answered`);
}
const stored = (await client.getTotals({ kind: "managed" })).total;
if (stored !== total) problems.push(`history has ${stored} executions`);

// The first rounds warm the heap, the pool and the connections up. The least of three is free of uncollected garbage.
const early = (figure: "memory" | "descriptors") => Math.max(...readings.slice(1, 4).map((each) => each[figure]));
const late = (figure: "memory" | "descriptors") => Math.min(...readings.slice(-3).map((each) => each[figure]));
if (late("memory") > early("memory") * FLAT.memoryRatio) problems.push("memory grew");
if (late("descriptors") > early("descriptors") + FLAT.descriptors) problems.push("descriptors grew");

for (const { name } of await client.listRepls()) await client.deleteRepl(name);
const idle = (await client.listEngines())[0]!.idleSandboxes;
const present = (await ownContainers(engine, server)).length;
if (present > idle) problems.push(`${plural(present - idle, "container")} left beside the warm pool`);
await server.stop();
for (const container of await ownContainers(engine, server)) problems.push(`left after the stop: ${container}`);
for (const damage of await damageIn(server.dataDir)) problems.push(`the database is damaged: ${damage}`);
problems.push(
  ...server
    .log()
    .split("\n")
    .filter((line) => /"level":"(warn|error)"/.test(line)),
);

for (const problem of problems.slice(0, 50)) console.log(problem);
if (bystanders.length > 0) await engine.docker("rm", "--force", ...bystanders);
const size = `${plural(total, "execution")} from ${plural(clients, "client")}`;
console.log(`${size} in ${formatDuration(tookMs)}: ${plural(problems.length, "problem")}.`);
process.exitCode = problems.length > 0 ? 1 : 0;
