import { readFile } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import { expect, test, verdictRow } from "./fixtures";

const MARKUP = `<img src=x onerror="window.injected=1"><script>window.injected=1</script>`;
const FORMULA = "=1+2";

const output = (page: Page) => page.getByRole("log", { name: "Output" });
const playhead = (page: Page) => page.getByRole("slider", { name: "Playhead" });

async function download(page: Page, control: Locator): Promise<Buffer> {
  const [file] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return readFile(await file.path());
}

async function expectOnlyText(page: Page): Promise<void> {
  await expect(page.locator('img[src="x"]')).toHaveCount(0);
  expect(await page.evaluate(() => "injected" in window)).toBe(false);
}

test("a reviewer finds a run, reads it and exports it, and its markup and formulas stay text", async ({
  page,
  server,
}) => {
  const code = [
    `${FORMULA} 2>/dev/null # needle`,
    `echo '${MARKUP}'`,
    `printf '\\033[31mred\\033[0m \\377\\000\\n'`,
    `echo '${FORMULA}' >&2`,
    "echo hello > '<b>file.html'",
  ].join("\n");
  const labels = { review: MARKUP };
  const { id, createdAt } = await server.client.run({ language: "shell", code, labels });
  const other = await server.client.run({ language: "shell", code: "sleep 60", timeoutMs: 100, labels });

  await page.goto("/history");
  const totals = page.getByRole("status", { name: "Totals" });
  const rows = page.getByRole("table", { name: "Executions" }).getByRole("link");
  await page.getByText("More filters").click();
  await page.getByLabel("Label", { exact: true }).fill(`review=${MARKUP}`);
  await expect(totals).toHaveText("2 executions: 1 passed, 1 timed out");
  await page.getByLabel("And label").fill("absent");
  await expect(page.getByText("No execution matches")).toBeVisible();
  await page.getByLabel("And label").first().fill("");
  await expect(totals).toHaveText("2 executions: 1 passed, 1 timed out");
  await page.getByLabel("Outcome").selectOption("timed-out");
  await expect(rows).toHaveText([/^Stopped at its 100 ms time limit/]);
  await page.getByLabel("Outcome").selectOption("");
  await page.getByLabel("Search", { exact: true }).fill("NEEDLE");
  await expect(rows).toHaveText([/^Exited 0/]);

  await page.getByLabel(/^To \(Asia\/Kat/).fill("2001-02-03");
  await page.getByLabel("To, time of day").fill("10:00");
  await expect(page.getByRole("heading", { name: "No execution matches" })).toBeVisible();
  await expect.poll(() => new URL(page.url()).searchParams.get("to")).toBe("2001-02-03T04:15:00.000Z");
  await page.getByLabel(/^To \(/).fill(`${new Date(createdAt).getFullYear() + 2}-01-01`);
  await expect(totals).toHaveText("1 execution: 1 passed");
  await page.reload();
  await expect(page.getByLabel("Label", { exact: true })).toHaveValue(`review=${MARKUP}`);
  await expect(totals).toHaveText("1 execution: 1 passed");

  const csv = String(await download(page, page.getByRole("link", { name: "CSV" })));
  expect(csv).toContain(id);
  expect(csv).not.toContain(other.id);
  expect(csv).toContain(`'${FORMULA}`);
  expect(csv).not.toMatch(/(^|,)"?=1\+2/m);
  const lines = String(await download(page, page.getByRole("link", { name: "JSON Lines" })));
  expect(lines).toContain(JSON.stringify(code));

  await page.getByRole("link", { name: /^Exited 0/ }).click();
  await expect(page.getByRole("textbox", { name: "Code", exact: true })).toContainText(MARKUP);
  await expect(output(page).locator("[data-stream=stdout]")).toContainText([MARKUP]);
  await expect(output(page).locator(".ansi-colored")).toHaveText("red");
  await expect(output(page)).toContainText("\ufffd␀");
  await expect(page.getByRole("link", { name: "<b>file.html" })).toBeVisible();
  await expect(page.getByRole("link", { name: `review=${MARKUP}` })).toBeVisible();
  await expectOnlyText(page);

  await page.getByRole("button", { name: "Copy" }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(code);

  await page.getByRole("radio", { name: "stderr" }).check();
  await expect(output(page)).toHaveText(`stderr${FORMULA}`);
  await page.getByRole("radio", { name: "stdout" }).check();
  const bytes = await download(page, page.getByRole("button", { name: "Download the output" }));
  expect(bytes.toString("latin1")).toBe(`${MARKUP}\n\x1b[31mred\x1b[0m \xff\0\n`);

  await page.getByRole("button", { name: "Compare with…" }).click();
  await expect(page.getByRole("dialog").getByRole("link").first()).toHaveAttribute(
    "href",
    `/compare?a=${id}&b=${other.id}`,
  );
  await page.keyboard.press("Escape");

  const report = await download(page, page.getByRole("link", { name: "Report" }));
  await page.goto("about:blank");
  await page.setContent(String(report));
  await expect(page.locator("body")).toContainText(MARKUP);
  await expectOnlyText(page);
});

test("a replay opens where a limit was lost, and one playhead moves the output and the verdicts", async ({
  page,
  server,
  engines,
}) => {
  const { client } = server;
  const { id } = await client.run({
    language: "shell",
    code: "sleep 0.3; echo started; sleep 90",
    timeoutMs: 90_000,
    wait: false,
  });
  await expect.poll(async () => (await client.getExecution(id)).stdout).toBe("started\n");
  await engines.ok.docker("update", "--cpus", "1", (await client.getExecution(id)).containerId!);
  await expect.poll(async () => (await client.getExecution(id)).outcome).toBe("limit-lost");
  const lostAt = (await client.listEvents(id)).items.find(({ type }) => type === "verdict")!.offsetMs;

  await page.goto(`/executions/${id}`);
  await expect(playhead(page)).toHaveValue(String(lostAt));
  await expect(verdictRow(page, "CPU")).toContainText("Not enforced0.5 cores1 core1 core");
  await expect(output(page)).toHaveText("started");

  await page.keyboard.press("ArrowLeft");
  await expect(verdictRow(page, "CPU")).toContainText("Enforced0.5 cores0.5 cores0.5 cores");
  await page.getByRole("button", { name: /^Marker: CPU: not enforced/ }).click();
  await expect(page).toHaveURL(new RegExp(`\\?t=${lostAt / 1000}$`));

  await page.goto(`/executions/${id}?t=0.1`);
  await expect(playhead(page)).toHaveValue("100");
  await expect(output(page)).toHaveText("");
  await page.getByLabel("Speed").selectOption("2");
  await page.getByRole("button", { name: "Play" }).click();
  await expect(page).toHaveURL(/\?t=end$/);
  await expect(output(page)).toHaveText("started");
  await expect(verdictRow(page, "CPU")).toContainText("Not enforced");
});

test("a memory kill opens at its peak, and the replay pauses, scrubs and keeps its time in the address", async ({
  page,
  server,
}) => {
  const code = 'import time\nheld = []\nfor step in range(32):\n held.append(b"x" * 2**22)\n time.sleep(0.15)';
  const { id } = await server.client.run({ code, limits: { memory: "48m" } });
  const memory = page.getByRole("region", { name: "Memory chart" });
  await page.goto(`/executions/${id}`);
  const mebibytes = async (pattern: RegExp) => Number(pattern.exec((await memory.textContent())!)?.[1] ?? 0);
  await expect(memory).toContainText(/Peak .* by the kernel, [\d.]+ MiB sampled/);
  // Memory is flat at the limit for a moment, and the highest of those samples can come just after the kill.
  const nearPeak = 0.9 * (await mebibytes(/([\d.]+) MiB sampled/));
  expect(await mebibytes(/used ([\d.]+) MiB/)).toBeGreaterThan(nearPeak);
  await expect(page.getByRole("button", { name: /^Marker: The kernel killed/ })).toBeVisible();

  await playhead(page).fill("200");
  await expect(page).toHaveURL(/\?t=0\.2$/);
  expect(await mebibytes(/used ([\d.]+) MiB/)).toBeLessThan(nearPeak);

  // A clock that moves only when told makes the distance exact on a busy machine too.
  await page.clock.install();
  await page.reload();
  await page.getByLabel("Speed").selectOption("0.5");
  await page.clock.pauseAt(Date.now() + 600_000);
  await playhead(page).press("Space");
  await page.clock.runFor(1000);
  await page.getByRole("button", { name: "Pause" }).click();
  await page.clock.runFor(1000);
  const pausedAt = Number(await playhead(page).inputValue());
  expect(pausedAt).toBeGreaterThan(600);
  expect(pausedAt).toBeLessThanOrEqual(700);
  await expect(page).toHaveURL(new RegExp(`\\?t=${pausedAt / 1000}$`));
});

test("the list of events follows the playhead", async ({ page, server }) => {
  const { client } = server;
  const { id } = await client.run({ language: "shell", code: "sleep 25", wait: false });
  await expect.poll(async () => (await client.getExecution(id)).state).toBe("running");
  const { sandboxId } = await client.getExecution(id);
  for (let pids = 60; pids > 52; pids--) await client.throttleSandbox(sandboxId!, { limits: { pids } });
  await client.killExecution(id);

  await page.goto(`/executions/${id}?t=0`);
  const events = page.getByRole("region", { name: "Events" }).getByRole("listitem");
  await page.getByRole("region", { name: "Events" }).scrollIntoViewIfNeeded();
  await expect(events.last()).not.toBeInViewport();
  await playhead(page).press("End");
  await expect(events.last()).toBeInViewport();
});

test("Back takes off a filter that a click put on, and output is searched", async ({ page, server }) => {
  await server.client.run({ code: "print('x' + 'yzzy')", labels: { trial: "back" } });
  const totals = page.getByRole("status", { name: "Totals" });
  await page.goto("/history?q=xyzzy");
  await expect(totals).toHaveText("1 execution: 1 passed");
  await page.getByRole("button", { name: "trial=back" }).click();
  await expect(page).toHaveURL(/label=trial/);
  await page.goBack();
  await expect(page).toHaveURL("/history?q=xyzzy");
  await expect(page.getByRole("group", { name: "Filters in force" })).toHaveText("Clear filters");
});

test("a mebibyte of output draws only what is in view, and all of it can be reached", async ({ page, server }) => {
  const { id, stdout } = await server.client.run({ code: 'print("\\n".join(map(str, range(200_000))))' });
  await page.goto(`/executions/${id}`);
  await expect(page.getByText("Cut off at 1 MiB.")).toBeVisible();
  await expect(output(page)).toContainText(stdout.slice(-20));
  expect((await output(page).innerText()).length).toBeLessThan(10_000);

  await output(page).press("Home");
  await expect(output(page)).toContainText(/^0\n1\n2\n/);
});
