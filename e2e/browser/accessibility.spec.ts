import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { lacks, TEST_IMAGE } from "../lab/engines";
import { expect, test } from "./fixtures";

async function seriousViolations(axe: AxeBuilder): Promise<string[]> {
  const { violations } = await axe.analyze();
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`));
}

async function expectAccessible(page: Page): Promise<void> {
  // Without frames, the legacy mode checks the same and spares a second page.
  const axe = () => new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
  expect.soft(await seriousViolations(axe()), `${page.url()} in light`).toEqual([]);

  // Dark changes only colours.
  await page.emulateMedia({ colorScheme: "dark" });
  await page.evaluate(() => document.getAnimations().forEach((one) => one instanceof CSSTransition && one.finish()));
  const contrast = axe().withRules(["color-contrast", "link-in-text-block"]);
  expect.soft(await seriousViolations(contrast), `${page.url()} in dark`).toEqual([]);

  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize({ width: 375, height: 800 });
  await expect
    .poll(() => page.evaluate(() => document.documentElement.scrollWidth), `${page.url()} on a phone`)
    .toBeLessThanOrEqual(375);
  await page.setViewportSize({ width: 1280, height: 900 });
}

test("every screen passes axe in light and dark, and fits a phone", async ({ page, server, engines }) => {
  test.skip(lacks("lab"));
  test.slow();
  const code =
    'import sys\nprint("\\033[33;44mcolour\\033[0m", flush=True)  # then too much\nprint("oh", file=sys.stderr)\nb"x" * 2**27';
  const [flagged] = await Promise.all([
    server.client.run({ code, limits: { memory: "32m" }, engine: "no-cpu", allowUnenforced: ["cpu"] }),
    engines.rootless.run("--network", "none", "--memory", "64m", TEST_IMAGE, "sleep", "360"),
    engines.ok.run("--network", "none", "--memory", "64m", TEST_IMAGE, "sleep", "360"),
  ]);
  const screens = {
    "/": "64 MiB not enforced",
    [`/run?from=${flagged.id}&execution=${flagged.id}`]: "import sys",
    "/history": "Flagged, waived",
    [`/executions/${flagged.id}`]: "import sys",
    "/host": "Lost here",
  };
  for (const [path, shown] of Object.entries(screens)) {
    await page.goto(path);
    await expect(page.getByRole("main").getByText(shown).filter({ visible: true }).first()).toBeVisible();
    await expectAccessible(page);
  }
});
