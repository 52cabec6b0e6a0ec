import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { sharedEngine } from "../e2e/lab/engines";
import { ownRun } from "../e2e/lab/lab-run";
import { startServer } from "../e2e/lab/server";
import { formatBytes, KIB, MIB, plural, type Execution } from "../lib/contract";
import { DEFAULT_POLICY } from "../lib/policy/policy";

const BUDGET_BYTES = 400 * MIB;
const INPUT_BYTES = 15 * MIB;
const { concurrency, queueLength } = DEFAULT_POLICY;

const { values: options } = parseArgs({
  options: { requests: { type: "string", default: String(concurrency + queueLength) } },
});
const count = Number(options.requests);

const endRun = ownRun();
const server = await startServer({ engines: { default: await sharedEngine("ok") }, warm: true });

function report(stage: string): number {
  const status = readFileSync(`/proc/${server.process.pid}/status`, "utf8");
  const bytes = (name: string): number => Number(new RegExp(`${name}:\\s+(\\d+)`).exec(status)?.[1]) * KIB;
  console.log(`| ${stage} | ${formatBytes(bytes("VmRSS"))} | ${formatBytes(bytes("VmHWM"))} |`);
  return bytes("VmHWM");
}

// The first requests take every slot and leave their input unread, which is when it would weigh most on the server.
const content = randomBytes((INPUT_BYTES * 3) / 4).toString("base64");
const bodies = [
  { command: "sleep 600", stdin: content },
  { command: "sleep 600", files: [{ path: "input", content }] },
  { command: "wc -c", stdin: content },
  { command: "wc -c <input", files: [{ path: "input", content }] },
].map((request) => new Blob([JSON.stringify({ ...request, timeoutMs: 600_000 })]));

async function send(index: number): Promise<void> {
  const holdsSlot = index < concurrency;
  const body = bodies[(index % 2) + (holdsSlot ? 0 : 2)];
  const response = await server.fetch("/api/v1/executions", { method: "POST", body });
  const { outcome, stdout, summary } = (await response.json()) as Execution;
  const right = holdsSlot ? outcome === "killed" : stdout === `${INPUT_BYTES}\n`;
  if (!right) throw new Error(`Request ${index} gave HTTP ${response.status}: ${summary}`);
}

async function until(state: "running" | "queued", wanted: number): Promise<void> {
  while ((await server.client.getTotals({ kind: "managed", state })).total < wanted) await sleep(250);
}

console.log(`${plural(count, "request")} of ${formatBytes(INPUT_BYTES)} at once, half as stdin and half as a file.\n`);
console.log("| When | Resident | Peak so far |\n|---|---|---|");
await (await server.fetch("/history")).arrayBuffer();
report("Idle, with the dashboard loaded");
const holders = Promise.all(Array.from({ length: concurrency }, (_, index) => send(index)));
await Promise.race([until("running", concurrency), holders]);
const waiting = Promise.all(Array.from({ length: count - concurrency }, (_, index) => send(concurrency + index)));
await Promise.race([until("queued", count - concurrency), waiting]);
report(`${concurrency} running and ${count - concurrency} queued`);

const { items } = await server.client.listExecutions({ kind: "managed", state: "running" });
await Promise.all([...items.map(({ id }) => server.client.killExecution(id)), holders, waiting]);
const peak = report("All answered");
console.log(`\nThe peak is ${peak < BUDGET_BYTES ? "under" : "OVER"} ${formatBytes(BUDGET_BYTES)}.`);
process.exitCode = peak < BUDGET_BYTES ? 0 : 1;
await server.stop();
await endRun();
