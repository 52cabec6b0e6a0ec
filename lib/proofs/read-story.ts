import { readFileSync } from "node:fs";
import { storySchema, type Story } from "../contract";
import { packagePath } from "../util/package-path";

export const STORY_FILE = packagePath("recordings", "missing-controller.json");

/** The recording that ships in the package. `scripts/capture-story.ts` makes it. */
export function readStory(): Story {
  return storySchema.parse(JSON.parse(readFileSync(STORY_FILE, "utf8")));
}
