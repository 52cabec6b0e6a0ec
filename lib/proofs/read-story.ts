import { readFileSync } from "node:fs";
import type { Story, Trace } from "../contract";
import { blankExecution } from "../store/blank-execution";
import { packagePath } from "../util/package-path";

export const STORY_FILE = packagePath("recordings", "missing-controller.json");

/** A field that executions have gained since the capture is blank, so the file itself never needs an edit. */
function current({ execution, ...rest }: Trace): Trace {
  return { ...rest, execution: { ...blankExecution(execution.kind, execution.request), ...execution } };
}

/** The recording that ships in the package. `scripts/capture-story.ts` makes it. */
export function readStory(): Story {
  const { recordedAt, before, after } = JSON.parse(readFileSync(STORY_FILE, "utf8")) as Story;
  return {
    recordedAt,
    before: { ...before, refused: current(before.refused), runaway: current(before.runaway) },
    after: { ...after, limited: current(after.limited) },
  };
}
