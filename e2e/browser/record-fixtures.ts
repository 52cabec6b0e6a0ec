// Records what a real server answers, for the rendering tests. It needs the lab, and so root and cgroup v1.
import { writeFileSync } from "node:fs";
import type { Recorded } from "../../components/testing/recorded";
import type { Client } from "../../lib/client";
import type { ExecutionMessage, ExecutionRequest } from "../../lib/contract";
import { DATA_IMAGE } from "../../lib/policy/data-profile";
import { sharedEngine, TEST_IMAGE } from "../lab/engines";
import { ownRun, runFolder } from "../lab/lab-run";
import { startServer } from "../lab/server";

const FILE = "components/testing/fixtures/recorded.json";
const PATHS = [
  ...["/session", "/health", "/allowance", "/tokens", "/retention", "/webhooks", "/workspaces", "/repls"],
  ...[
    "/engines/ok/images",
    "/engines/no-cpu/images",
    "/executions",
    "/executions/totals",
    "/services/trends",
    "/executions/totals?label=eval&groupBy=model",
  ],
];
const labels = (model: string) => ({ eval: "sums", model });
const RUNS = {
  passed: { code: "print(6 * 7)", labels: labels("small") },
  failed: { code: "raise SystemExit('wrong answer')", labels: labels("small") },
  timedOut: { code: "import time\ntime.sleep(5)", timeoutMs: 1000, labels: labels("large") },
  oomKilled: {
    code: "import time\ntime.sleep(1)\nheld = b'x' * (96 << 20)",
    limits: { memory: "32m" },
    labels: labels("large"),
  },
  refused: { code: "print(1)", engine: "no-cpu" },
  waived: { code: "print(1)", engine: "no-cpu", allowUnenforced: ["cpu"] },
  brief: { code: "echo hi", language: "shell", limits: { cpu: 0.1 } },
  noSuchCpu: { code: "print(1)", limits: { cpuset: "999" } },
} satisfies Record<string, ExecutionRequest>;

/** A running execution's stream has no end, so it is cut at its first samples. */
async function streamOf(client: Client, id: string, running = false): Promise<ExecutionMessage[]> {
  const messages = [];
  for await (const message of client.watchExecution(id)) {
    messages.push(message);
    if (running && message.type === "samples") break;
  }
  return messages;
}

const close = ownRun();
try {
  const ok = await sharedEngine("ok");
  const server = await startServer({
    engines: { ok, "no-cpu": await sharedEngine("no-cpu") },
    config: "expectations: [{match: {name: unlimited}, limits: {cpu: 0.5, memory: 128m, pids: 64}}]",
  });
  const { client } = server;
  await ok.run("--name", "web", "--cpus", "0.2", "--memory", "64m", "--pids-limit", "50", TEST_IMAGE, "sleep", "120");
  await ok.run("--name", "unlimited", TEST_IMAGE, "sleep", "120");
  await client.createToken({ name: "agent", scope: "run" });

  const streams: Record<string, ExecutionMessage[]> = {};
  for (const [name, request] of Object.entries(RUNS)) {
    streams[name] = await streamOf(client, (await client.run(request)).id);
  }
  for (const containerName of ["web", "unlimited"]) {
    const { items } = await client.listExecutions({ containerName });
    streams[containerName] = await streamOf(client, items[0]!.id, true);
  }
  const answers: Recorded["answers"] = {};
  for (const path of PATHS) answers[path] = await (await server.fetch(`/api/v1${path}`)).json();
  // The data image is never pulled, so these proofs fail for want of an image and call no registry.
  const lacking = await startServer({
    engines: { ok },
    config: `profiles: {strict: {images: {shell: ${DATA_IMAGE}}}}`,
  });
  answers["/proofs"] = { items: [await lacking.client.prove({ limits: ["cpu", "memory", "pids"] })], nextCursor: null };
  await lacking.stop();
  for await (const { data: snapshot } of client.watch()) {
    const text = JSON.stringify({ snapshot, answers, streams });
    writeFileSync(FILE, `${text.replaceAll(runFolder(), "/tmp/lab").replaceAll(process.cwd(), "/opt/limitproof")}\n`);
    break;
  }
  await server.stop();
} finally {
  await close();
}
