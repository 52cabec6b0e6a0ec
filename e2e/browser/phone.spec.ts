import type { Page } from "@playwright/test";
import { expect, test } from "./fixtures";

const CODE = `if True:\n    if True:\n        print("${"a long line ".repeat(8)}")`;

test.use({ viewport: { width: 375, height: 700 } });

/** A link in a sentence is as large as its words. A checkbox's label, and the row that a link covers, take the tap. */
function smallTargets(page: Page): Promise<string[]> {
  return page.locator("button, select, summary, input:not([type=checkbox]), nav a, a.tap").evaluateAll((controls) =>
    controls
      .filter((control) => control.checkVisibility() && getComputedStyle(control).pointerEvents !== "none")
      .filter(
        (control) => Math.min(control.getBoundingClientRect().width, control.getBoundingClientRect().height) < 43.5,
      )
      .map((control) => control.outerHTML.slice(0, 200)),
  );
}

test("on a phone, controls fit a finger, wrapped code keeps its indent, and an error comes into view", async ({
  page,
  server,
}) => {
  const { id } = await server.client.run({ code: CODE, labels: { a: "b" } });
  const screens = { "/history": "Exited 0", "/compare": "Exited 0", "/host": "Checked at", "/settings": "Retention" };
  for (const [path, shown] of Object.entries({ ...screens, [`/executions/${id}`]: "Non-root user" })) {
    await page.goto(path);
    await expect(page.getByText(shown).first()).toBeVisible();
    expect.soft(await smallTargets(page), path).toEqual([]);
  }

  await page.getByRole("link", { name: "Run again" }).click();
  await page.getByLabel("Time (seconds)").fill("0");
  expect.soft(await smallTargets(page), "/run").toEqual([]);
  const [start, wrapped] = await page
    .locator(".cm-line")
    .last()
    .evaluate((line) => {
      const range = document.createRange();
      range.selectNodeContents(line);
      return [line.firstElementChild!.getBoundingClientRect().left, [...range.getClientRects()].at(-2)!.left];
    });
  expect(wrapped).toBeGreaterThan(start!);

  await page.getByLabel("Workspace").press("Control+Enter");
  await expect(page.getByRole("alert").filter({ hasText: "Nothing was run" })).toBeInViewport();
});
