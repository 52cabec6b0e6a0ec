import { readFileSync } from "node:fs";
import { machineOf, upgrade, upgradeEvent, type EngineView, type Story, type Trace } from "../contract";
import { packagePath } from "../util/package-path";

export const STORY_FILE = packagePath("recordings", "missing-controller.json");

function current({ execution, events, samples }: Trace): Trace {
  return { execution: upgrade(execution), events: events.map(upgradeEvent), samples };
}

function currentEngine(engine: EngineView): EngineView {
  const machine = engine.facts && machineOf(engine.facts);
  return { ...engine, aliases: [], hosts: engine.hosts.map((host) => ({ ...machine, ...host })) };
}

/** The recording that ships in the package. `scripts/capture-story.ts` makes it. */
export function readStory(): Story {
  const { recordedAt, before, after } = JSON.parse(readFileSync(STORY_FILE, "utf8")) as Story;
  return {
    recordedAt,
    before: {
      ...before,
      engine: currentEngine(before.engine),
      refused: current(before.refused),
      runaway: current(before.runaway),
    },
    after: { ...after, engine: currentEngine(after.engine), limited: current(after.limited) },
  };
}
