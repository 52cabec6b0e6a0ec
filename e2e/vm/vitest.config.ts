import { defineConfig } from "vitest/config";

const MINUTE_MS = 60_000;

// The guest is emulated, and a container takes seconds to start. Ratios of CPU use hold there; timings do not.
export default defineConfig({
  test: {
    include: ["e2e/vm/*.test.ts"],
    globalSetup: "e2e/lab/global-setup.ts",
    fileParallelism: false,
    reporters: "verbose",
    testTimeout: 10 * MINUTE_MS,
    hookTimeout: 30 * MINUTE_MS,
    expect: { poll: { timeout: 2 * MINUTE_MS, interval: 1000 } },
  },
});
