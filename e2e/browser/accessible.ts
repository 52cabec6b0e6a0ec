import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

async function seriousViolations(axe: AxeBuilder): Promise<string[]> {
  const { violations } = await axe.analyze();
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`));
}

/** Checks the page as it stands: axe in light and in dark, and its width on a phone. */
export async function expectAccessible(page: Page): Promise<void> {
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
