// Makes recordings/missing-controller.json from a running server: `before` on a host that lacks the cpu controller,
// then `after` once the printed fix has been applied.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Argument, program } from "commander";
import { Client } from "../lib/client";
import type { EngineView, ExecutionRequest, Story, Trace } from "../lib/contract";
import { EIGHT_LOOPS } from "../lib/proofs/eight-loops";
import { STORY_FILE } from "../lib/proofs/read-story";

const DRAFT_FILE = join(tmpdir(), "limitproof-story-before.json");

program
  .addArgument(new Argument("<half>").choices(["before", "after"]))
  .requiredOption("--url <URL>", "the server; its admin token is read from LIMITPROOF_TOKEN")
  .requiredOption("--engine <NAME>", "the engine, by the server's name for it")
  .option("--image <IMAGE>", "an image with sh and sleep")
  .parse();
const { url, engine: name, image } = program.opts<{ url: string; engine: string; image?: string }>();
const client = new Client({ url, token: process.env.LIMITPROOF_TOKEN });

async function engineWhereCpuIs(status: "missing" | "available"): Promise<EngineView> {
  const engine = await client.recheckEngine(name);
  const found = engine.hosts[0]?.controllers.find((controller) => controller.name === "cpu")?.status ?? "unknown";
  if (found !== status) program.error(`The cpu controller of ${name} is ${found}; this half needs it ${status}.`);
  return engine;
}

async function trace(outcome: "refused" | "exited", changes: ExecutionRequest = {}): Promise<Trace> {
  const execution = await client.run({ language: "shell", code: EIGHT_LOOPS, engine: name, image, ...changes });
  const { id, summary, usage } = execution;
  if (execution.outcome !== outcome) program.error(`Expected ${outcome}, but: ${summary}`);
  console.log(`${summary} (${usage.cpuMs ?? "no"} ms of CPU)`);
  return { execution, samples: (await client.listSamples(id)).items, events: (await client.listEvents(id)).items };
}

if (program.args[0] === "before") {
  const before: Story["before"] = {
    engine: await engineWhereCpuIs("missing"),
    refused: await trace("refused"),
    runaway: await trace("exited", { allowUnenforced: ["cpu"] }),
  };
  writeFileSync(DRAFT_FILE, JSON.stringify(before));
  console.log("Now apply the fix, and run this again with: after");
} else {
  const story: Story = {
    recordedAt: new Date().toISOString(),
    before: JSON.parse(readFileSync(DRAFT_FILE, "utf8")) as Story["before"],
    after: { engine: await engineWhereCpuIs("available"), limited: await trace("exited") },
  };
  mkdirSync(dirname(STORY_FILE), { recursive: true });
  writeFileSync(STORY_FILE, `${JSON.stringify(story)}\n`);
  console.log(`Wrote ${STORY_FILE}`);
}
