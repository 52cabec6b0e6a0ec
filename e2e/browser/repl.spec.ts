import { expectAccessible } from "./accessible";
import { expect, test } from "./fixtures";

const MARKUP = `class Page:
    def _repr_html_(self): return "<img src=x onerror='document.title = 1'>"
    def __repr__(self): return "a page"
Page()`;

test("a whole REPL is replayed step by step, with its markup as text", async ({ page, server }) => {
  const step = (code: string, timeoutMs?: number) => server.client.run({ repl: "reviewed", code, timeoutMs });
  const first = await step("x = 6\nprint('set')");
  await step("while True: pass", 200);
  await step(MARKUP);
  await page.goto(`/executions/${first.id}`);
  const steps = page.getByRole("navigation", { name: "Steps" });
  await expect(steps).toContainText("Step 1 of 3");
  await steps.getByRole("link", { name: "Next step" }).click();
  await expect(steps).toContainText("Step 2 of 3");

  await steps.getByRole("link", { name: "All steps" }).click();
  const cell = (number: number) => page.getByRole("region", { name: `Step ${number}` });
  await expect(cell(1).getByRole("log")).toHaveText("set");
  await expect(cell(2)).toContainText("Its variables are kept.");
  await cell(3).getByText("As text/html").click();
  await expect(cell(3).getByRole("group", { name: "text/html" })).toContainText("<img src=x");
  await step("x * 7");
  await expect(cell(4).getByRole("group", { name: "Value" })).toHaveText("42");
  await expectAccessible(page);

  await page.getByRole("button", { name: "End reviewed" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "End" }).click();
  await expect(page.getByText("· ended")).toBeVisible();
});
