import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Client } from "../../lib/client";
import type { ExecutionRequest, Outcome, Story, Trace } from "../../lib/contract";
import { EIGHT_LOOPS } from "../../lib/proofs/eight-loops";
import { STORY_FILE } from "../../lib/proofs/read-story";
import type { Vm } from "./vm";
import { restartEngineBy, untilReachable } from "./waits";

const ENGINE = "rootless";

async function trace(client: Client, expected: Outcome, changes: ExecutionRequest = {}): Promise<Trace> {
  const execution = await client.run({ language: "shell", code: EIGHT_LOOPS, engine: ENGINE, ...changes });
  const { id, outcome, summary, usage } = execution;
  if (outcome !== expected) throw new Error(`Expected ${expected}, but: ${summary}`);
  console.log(`${summary} (${usage.cpuMs ?? "no"} ms of CPU)`);
  return { execution, samples: (await client.listSamples(id)).items, events: (await client.listEvents(id)).items };
}

/** On a guest that lacks the cpu controller: the refusal, the runaway, the refusal's own fix, and half a core. */
export async function playStory(vm: Vm, client: Client): Promise<Story> {
  await untilReachable(client, ENGINE);
  const before: Story["before"] = {
    engine: await client.recheckEngine(ENGINE),
    refused: await trace(client, "refused"),
    runaway: await trace(client, "exited", { allowUnenforced: ["cpu"] }),
  };
  await restartEngineBy(vm, client, ENGINE, before.refused.execution.fix?.commands ?? []);
  const after = { engine: await client.recheckEngine(ENGINE), limited: await trace(client, "exited") };
  return { recordedAt: new Date().toISOString(), before, after };
}

export function shipStory(story: Story): void {
  mkdirSync(dirname(STORY_FILE), { recursive: true });
  writeFileSync(STORY_FILE, `${JSON.stringify(story)}\n`);
  console.log(`Wrote ${STORY_FILE}`);
}
