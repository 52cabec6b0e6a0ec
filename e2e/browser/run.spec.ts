import type { Page } from "@playwright/test";
import { TONE_TEXT } from "../../components/controls/tone";
import { lacks } from "../lab/engines";
import { expect, test, verdictRow } from "./fixtures";

const editor = (page: Page) => page.getByRole("textbox", { name: "Code" });
const result = (page: Page) => page.getByRole("region", { name: "Result" });
const headline = (page: Page) => result(page).getByRole("heading").first();
const output = (page: Page) => page.getByRole("log", { name: "Output" });
/** What is drawn as a limit that failed. The broken engines' tests show that this finds it. */
const alarms = (page: Page) => result(page).locator(`.${TONE_TEXT.bad}`);
const pressRun = (page: Page) => page.getByRole("button", { name: "Run", exact: true }).click();

async function chooseExample(page: Page, name: string): Promise<void> {
  await page.getByRole("button", { name: "Examples" }).click();
  await page.getByRole("button", { name }).click();
}

test.beforeEach(({ page }) => page.goto("/run"));

test("print(6*7) gives 42 with every strict limit enforced", async ({ page }) => {
  await editor(page).fill("print(6*7)");
  await editor(page).press("Control+Enter");
  await expect(output(page)).toHaveText("42");
  await expect(headline(page)).toHaveText(/^Exited 0 after/);
  await expect(result(page)).toContainText("13 of 13 limits enforced");

  await page.getByRole("link", { name: "Replay and evidence" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(/^Exited 0 after/);
  await expect(page.getByRole("cell", { name: "Enforced", exact: true })).toHaveCount(13);
  await verdictRow(page, "CPU").getByRole("button").click();
  await expect(page.getByRole("list", { name: "Evidence" })).toContainText(/cpu\.(max|cfs_quota_us).*50000/);
});

test("a memory hog is stopped by its limit, which reads as a limit that worked", async ({ page }) => {
  await chooseExample(page, "Memory hog");
  await page.getByLabel("Memory", { exact: true }).first().fill("64x");
  await pressRun(page);
  await expect(page.getByRole("alert").filter({ hasText: "Nothing was run" })).toContainText('"64x" is not a size');

  await page.getByLabel("Memory", { exact: true }).first().fill("64m");
  await pressRun(page);
  await expect(headline(page)).toHaveText(/^Killed after .* at its 64 MiB memory limit$/);
  await expect(result(page)).toContainText("The memory limit worked");
  await expect(result(page)).toContainText("Limits held");
  await expect(alarms(page)).toHaveCount(0);
  await expect(output(page)).toContainText("holding 16 MiB");
});

test("a fork loop shows its refused forks, and explains them", async ({ page }) => {
  await chooseExample(page, "Fork loop");
  await page.getByRole("textbox", { name: "Processes" }).fill("12");
  await pressRun(page);
  await expect(headline(page)).toHaveText(/^Exited 0 after .*, with \d+ forks refused$/);
  const [, refused] = /(\d+) refused/.exec(await output(page).innerText())!;
  await expect(result(page)).toContainText(`At 12 processes and threads, the kernel refused ${refused} forks`);
});

test("output streams live, Kill stops the program, and Run again restores the form", async ({ page }) => {
  const code = 'read name; echo "hello $name"; sleep 60';
  await page.getByRole("radio", { name: "Shell" }).check();
  await editor(page).fill(code);
  await page.getByLabel("CPU (cores)").fill("0.25");
  await page.getByLabel("Time (seconds)").fill("90");
  await page.getByText("Input and labels").click();
  await page.getByLabel("Standard input").fill("world\n");
  await pressRun(page);
  await expect(output(page)).toHaveText("hello world");
  await expect(result(page).getByRole("group", { name: "CPU" })).toContainText("limit 0.25 cores");

  await page.getByRole("button", { name: "Kill" }).click();
  await expect(headline(page)).toHaveText(/^Killed by admin/);

  await page.getByRole("link", { name: "Replay and evidence" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(/^Killed by admin/);
  await page.evaluate(() => sessionStorage.clear());
  await page.getByRole("link", { name: "Run again" }).click();
  await expect(page.getByRole("radio", { name: "Shell" })).toBeChecked();
  await expect(editor(page)).toHaveText(code);
  await expect(page.getByLabel("CPU (cores)")).toHaveValue("0.25");
  await expect(page.getByLabel("Standard input")).toHaveValue("world\n");
});

test("an attached file reaches the program, outlasts a reload, and comes back with Run again", async ({ page }) => {
  const chip = page.getByRole("button", { name: "Remove prices €.csv" });
  await editor(page).fill('print(open("prices €.csv", "rb").read().hex())');
  const file = { name: "prices €.csv", mimeType: "text/csv", buffer: Buffer.from("fffe0d0a00", "hex") };
  await page.getByLabel("Files to attach").setInputFiles(file);
  await expect(chip).toBeVisible();
  await pressRun(page);
  await expect(output(page)).toHaveText("fffe0d0a00");
  await page.reload();
  await chip.click();

  await page.getByRole("link", { name: "Replay and evidence" }).click();
  await page.getByRole("link", { name: "Run again" }).click();
  await expect(chip).toBeVisible();
  await expect(result(page)).toHaveCount(0);
  await pressRun(page);
  await expect(output(page)).toHaveText("fffe0d0a00");
  await expect(page).toHaveURL(/\/run\?execution=\w+$/);
});

test("the editor shows the draft that Undo brings back, however quickly", async ({ page }) => {
  await page.clock.install();
  await expect(editor(page)).toBeVisible();
  await page.clock.pauseAt(Date.now() + 5000);
  await editor(page).fill("print('mine')");
  await chooseExample(page, "Fork loop");
  await page.getByRole("button", { name: "Undo" }).click();
  await page.clock.runFor(2000);
  await expect(editor(page)).toHaveText("print('mine')");
});

test("steps of the REPL share their variables, and the editor is ready for each", async ({ page }) => {
  await page.getByRole("radio", { name: "REPL" }).check();
  const next = page.locator('[contenteditable="true"]');
  for (const code of ["total = 600", "total + 66"]) {
    await expect(page.getByRole("button", { name: "Run", exact: true })).toBeEnabled();
    await next.fill(code);
    await next.press("Control+Enter");
    await expect(next).toHaveText("");
    await expect(next).toBeFocused();
  }
  await expect(page.getByText("666", { exact: true })).toBeVisible();
  await expect(next).toBeInViewport();

  await page.getByLabel("CPU (cores)").fill("0.25");
  await next.fill("total");
  await pressRun(page);
  await expect(page.getByText("Limits: cannot change while the REPL lives")).toBeVisible();
  await page.reload();
  await expect(page.getByText("666", { exact: true })).toBeVisible();
});

test("a picture that the program draws is shown", async ({ page }) => {
  await chooseExample(page, "Draw a picture");
  await pressRun(page);
  const picture = page.getByRole("img", { name: "mandelbrot.png" });
  await picture.scrollIntoViewIfNeeded();
  await expect(picture).toHaveJSProperty("naturalWidth", 320);
});

const BROKEN = [
  { engine: "no-cpu", refused: "CPU limit is", waived: "CPU limit", first: /^CPUNot enforced0\.5 cores/ },
  {
    engine: "no-memory-pids",
    refused: "memory and process limits are",
    waived: "memory and process limits",
    first: /^MemoryNot enforced256 MiB/,
  },
  {
    engine: "rootless",
    refused: "CPU, memory and process limits are",
    waived: "CPU, memory and process limits",
    first: /^CPUNot enforced0\.5 cores0\.5 coresunlimited/,
  },
];

for (const { engine, refused, waived, first } of BROKEN) {
  test(`the ${engine} engine refuses with its cause, and a waived run stays flagged`, async ({ page, server }) => {
    test.skip(lacks("lab"));
    const { controllers } = (await server.client.listEngines()).find(({ name }) => name === engine)!.hosts[0]!;
    const { cause, fix } = controllers.find(({ status }) => status === "missing")!;
    await page.getByLabel("Engine").selectOption(engine);
    await pressRun(page);
    await expect(headline(page)).toHaveText(`Refused: The ${refused} not enforced`);
    await expect(result(page)).toContainText("The code did not run");
    await expect(result(page)).toContainText(cause!.message);
    await expect(result(page)).toContainText(`Fix: ${fix!.summary}`);
    await expect(output(page)).toHaveCount(0);

    await page.getByRole("button", { name: `Run anyway, without the ${waived}` }).click();
    await expect(output(page)).toHaveText("42");
    await expect(result(page)).toContainText("Flagged, waived");
    await expect(alarms(page).first()).toBeVisible();
    await page.getByRole("link", { name: "Replay and evidence" }).click();
    await expect(page.getByRole("table", { name: "Verdicts" }).getByRole("row").nth(1)).toContainText(first);
  });
}
