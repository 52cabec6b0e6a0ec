import type { Page } from "@playwright/test";
import { lacks, TEST_IMAGE } from "../lab/engines";
import type { LabServer } from "../lab/server";
import { expectAccessible } from "./accessible";
import { expect, test } from "./fixtures";

const CODE =
  'import sys\nprint("\\033[33;44mcolour\\033[0m", flush=True)  # then too much\nprint("oh", file=sys.stderr)\nb"x" * 2**27';

/** A run with a flag, a limit that worked, colour and both streams. */
const runFlagged = ({ client }: LabServer) =>
  client.run({ code: CODE, limits: { memory: "32m" }, engine: "no-cpu", allowUnenforced: ["cpu"] });

async function check(page: Page, path: string, shown: string): Promise<void> {
  await page.goto(path);
  await expect(page.getByText(shown).filter({ visible: true }).first()).toBeVisible();
  await expectAccessible(page);
}

test.describe("axe passes in light and dark, and a phone has room", () => {
  test("on Sandboxes and Host", async ({ page, engines }) => {
    test.skip(lacks("lab"));
    const limited = ["--network", "none", "--memory", "64m", TEST_IMAGE, "sleep", "120"];
    await Promise.all([engines.rootless.run(...limited), engines.ok.run(...limited)]);
    await check(page, "/", "64 MiB not enforced");
    await check(page, "/host", "Lost here");
  });

  test("on Run, History and an execution with its report", async ({ page, server }) => {
    test.skip(lacks("lab"));
    const { id } = await runFlagged(server);
    await check(page, `/run?from=${id}&execution=${id}`, "import sys");
    await check(page, "/history?kind=managed", "Flagged, waived");
    await check(page, `/executions/${id}?t=end`, "import sys");

    await page.goto("about:blank");
    await page.setContent(await (await server.client.getReport(id)).text());
    await expectAccessible(page);
  });

  test("on Compare", async ({ page, server }) => {
    test.skip(lacks("lab"));
    const [a, b] = await Promise.all([server.client.run({ code: "print(1)" }), runFlagged(server)]);
    await check(page, "/compare", "Exited 0");
    await check(page, `/compare?a=${a.id}&b=${b.id}`, "Output of B");
  });

  test("on Settings, its dialog, a missing page and sign-in", async ({ page, server }) => {
    await server.client.createToken({ name: "screen-reader", scope: "read" });
    await check(page, "/settings", "screen-reader");
    await page.getByRole("button", { name: "New token" }).click();
    await expect(page.getByRole("dialog")).toBeVisible();
    await expectAccessible(page);

    await check(page, "/executions/missing", "This execution cannot be shown");
    await page.context().clearCookies();
    await check(page, "/?token=wrong", "That token is not valid");
  });
});
