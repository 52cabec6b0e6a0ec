import { defineConfig } from "vitest/config";

/** These replace a module, which would reach the other files of a shared worker. */
const MOCKING = ["lib/kernel/recorded-v2.test.ts"];

const onRealEngines = {
  globalSetup: "e2e/lab/global-setup.ts",
  setupFiles: "e2e/lab/file-setup.ts",
  // Tests measure CPU shares, which another file's load would disturb.
  fileParallelism: false,
  sequence: { groupOrder: 1 },
  testTimeout: 120_000,
  hookTimeout: 300_000,
  expect: { poll: { timeout: 30_000, interval: 100 } },
};

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    // Loading the same modules again for each file took half of the time.
    isolate: false,
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["{lib,components,scripts}/**/*.test.ts"],
          exclude: MOCKING,
          testTimeout: 30_000,
        },
      },
      {
        extends: true,
        test: {
          name: "unit-screens",
          include: ["components/**/*.test.tsx"],
          environment: "happy-dom",
          setupFiles: "components/testing/setup.tsx",
          testTimeout: 30_000,
          expect: { poll: { timeout: 10_000 } },
        },
      },
      { extends: true, test: { name: "unit-isolated", include: MOCKING, isolate: true, testTimeout: 30_000 } },
      { extends: true, test: { name: "engine", include: ["e2e/engine/**/*.test.ts"], ...onRealEngines } },
      { extends: true, test: { name: "long", include: ["e2e/long/**/*.test.ts"], ...onRealEngines } },
      { extends: true, test: { name: "package", include: ["e2e/package/**/*.test.ts"], ...onRealEngines } },
    ],
  },
});
