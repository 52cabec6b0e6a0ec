import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    projects: [
      {
        extends: true,
        test: { name: "unit", include: ["{lib,components,scripts}/**/*.test.ts"], testTimeout: 30_000 },
      },
      {
        extends: true,
        test: {
          name: "engine",
          include: ["e2e/engine/**/*.test.ts"],
          // Tests measure CPU shares, which another file's load would disturb.
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          globalSetup: "e2e/lab/global-setup.ts",
          setupFiles: "e2e/lab/file-setup.ts",
          testTimeout: 120_000,
          hookTimeout: 180_000,
          expect: { poll: { timeout: 30_000, interval: 100 } },
        },
      },
    ],
  },
});
