import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const MINUTE_MS = 60_000;

/** The delegation story needs the guest as it boots, and leaves it mended for the engines. */
class ByName extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    return files.toSorted((a, b) => a.moduleId.localeCompare(b.moduleId));
  }
}

// The guest is emulated, and a container takes seconds to start. Ratios of CPU use hold there; timings do not.
export default defineConfig({
  test: {
    include: ["e2e/vm/*.test.ts"],
    globalSetup: ["e2e/lab/global-setup.ts", "e2e/vm/global-setup.ts"],
    sequence: { sequencer: ByName },
    fileParallelism: false,
    reporters: "verbose",
    testTimeout: 10 * MINUTE_MS,
    hookTimeout: 30 * MINUTE_MS,
    expect: { poll: { timeout: 3 * MINUTE_MS, interval: 1000 } },
  },
});
