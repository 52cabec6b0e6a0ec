import { output } from "../../scripts/setup/commands";
import { TEST_IMAGE } from "../lab/engines";
import { startServer } from "../lab/server";
import { expect, signIn, test, verdictRow } from "./fixtures";

test("the one command on a container's page gives it all three limits that it lacks", async ({
  page,
  engines: { ok },
}) => {
  const config = "expectations: [{match: {name: lacking}, limits: {cpu: 0.5, memory: 128m, pids: 64}}]";
  const server = await startServer({ engines: { ok }, config });
  try {
    await ok.run("--name", "lacking", "--cpu-period", "50000", TEST_IMAGE, "sleep", "120");
    await signIn(page, server);
    await page.goto(`${server.url}/history?containerName=lacking`);
    await page.getByRole("link", { name: /^lacking: / }).click();
    const flags = page.getByRole("note").filter({ hasText: "Fix:" });
    await flags.getByRole("button", { name: "Copy" }).click();
    await expect(flags.getByRole("button", { name: "Copied" })).toBeVisible();
    await output("sh", ["-c", await page.evaluate(() => navigator.clipboard.readText())]);
    for (const limit of ["CPU", "Memory", "Processes"]) {
      await expect(verdictRow(page, limit).getByText("Enforced", { exact: true })).toBeVisible();
    }
    await expect(flags).toHaveCount(0);

    await ok.docker("restart", "--time", "0", "lacking");
    await page.getByRole("link", { name: "See the current run" }).click();
    await expect(page.getByRole("heading", { name: "lacking is running" })).toBeVisible();
  } finally {
    await server.stop();
  }
});
