import { writeFileSync } from "node:fs";
import { cgroupFile } from "../lab/cgroup-file";
import { lacks, TEST_IMAGE } from "../lab/engines";
import { expect, gaugeValue, sandboxRow, test, verdictRow } from "./fixtures";

const EIGHT_LOOPS = 'for i in 1 2 3 4 5 6 7 8; do timeout 90 sh -c "while :; do :; done" & done; wait';

test("busy loops read half a core beside their limit, and an admin throttles and stops them", async ({
  page,
  engines,
}) => {
  const name = `loops-${Date.now()}`;
  await page.goto("/");
  await engines.ok.run("--name", name, "--cpus", "0.5", "--stop-timeout", "0", TEST_IMAGE, "sh", "-c", EIGHT_LOOPS);
  await page.getByRole("searchbox").fill(name);
  const row = sandboxRow(page, name);
  await expect(row.getByRole("group", { name: "CPU" })).toContainText("limit 0.5 cores");
  // That is 50% on a quiet machine. A busy one gives the loops less, so Docker's own reading is the measure.
  await expect(async () => {
    const byDocker = parseFloat(await engines.ok.docker("stats", "--no-stream", "--format", "{{.CPUPerc}}", name));
    const shown = await gaugeValue(row, "CPU");
    expect(Math.abs(shown / byDocker - 1)).toBeLessThan(0.2);
    expect(shown).toBeLessThan(58);
  }).toPass({ timeout: 60_000 });
  await expect(row).not.toContainText(/Flagged|not enforced/);

  await row.getByRole("link").first().click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(`${name} is running`);
  await page.getByRole("button", { name: "Throttle…" }).click();
  await page.getByLabel("CPU (cores)").fill("0.1");
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(page.getByRole("region", { name: "Events" })).toContainText("by admin: CPU from 0.5 cores to 0.1 cores");
  await expect(page.getByRole("region", { name: "CPU chart" }).locator(".chart-mark").first()).toBeAttached();
  await expect(verdictRow(page, "CPU")).toContainText("Enforced0.1 cores0.1 cores0.1 cores");
  await expect(page.getByText("It wanted more than 0.1 cores, so the kernel made it wait")).toBeVisible();

  await page.getByRole("slider", { name: "Playhead" }).press("Home");
  await expect(verdictRow(page, "CPU")).toContainText("Enforced0.5 cores0.5 cores0.5 cores");

  await page.getByRole("button", { name: "Stop…" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Stop" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(/^Killed by admin/);
});

test("limits that inspect shows and the kernel lacks are flagged first, with the cause said once", async ({
  page,
  engines,
}) => {
  test.skip(lacks("lab"));
  const limited = ["--network", "none", "--memory", "64m", TEST_IMAGE, "sleep", "120"];
  await Promise.all(["first", "second"].map((name) => engines.rootless.run("--name", `lost-${name}`, ...limited)));
  await engines.ok.run("--name", "held", ...limited);
  await page.goto("/");

  const rows = page.getByRole("table", { name: "Sandboxes" }).getByRole("rowgroup").getByRole("row");
  await expect(rows).toHaveText([/^lost-.*Flagged/, /^lost-.*Flagged/, /^held.*\d enforced/]);
  await expect(rows.first().getByRole("group", { name: "Memory" })).toContainText("64 MiB not enforced");
  await expect(rows.last().getByRole("group", { name: "Memory" })).toContainText("limit 64 MiB");
  await expect(page.getByText("2 of 3 running without a limit")).toBeVisible();
  const cause = page.getByRole("note").filter({ hasText: "Engine “rootless” cannot enforce" });
  await expect(cause).toContainText("2 sandboxes");
  await expect(page.getByText("A rootless engine has no cgroups")).toHaveCount(1);

  await rows.first().getByRole("link").first().click();
  await expect(verdictRow(page, "Memory")).toContainText("Not enforced64 MiB64 MiBunlimited");

  await page.goBack();
  await engines.rootless.docker("rm", "--force", "lost-first", "lost-second");
  await expect(page.getByText("1 running, none flagged")).toBeVisible();
});

test("a limit that the kernel loses flags its container live, and History keeps it after it is gone", async ({
  page,
  engines: { ok },
}) => {
  test.skip(lacks("lab"));
  const id = await ok.run("--name", "drifting", "--cpus", "0.5", TEST_IMAGE, "sleep", "120");
  await page.goto("/");
  const row = sandboxRow(page, "drifting");
  await expect(row).toContainText("limit 0.5 cores");

  const quota = await cgroupFile(ok, id, "cpu.cfs_quota_us");
  writeFileSync(quota, "-1");
  await expect(row).toContainText("CPU limit not enforced");
  writeFileSync(quota, "50000");
  await expect(row).toContainText("Flagged earlier");

  await ok.docker("rm", "--force", id);
  await expect(row).toHaveCount(0);
  await page.goto("/history?kind=observed&assurance=flagged&engine=ok");
  await page.getByRole("link", { name: /^drifting/ }).click();
  await expect(page.getByRole("textbox", { name: "Code", exact: true })).toHaveText("sleep (1 argument not stored)");
  await expect(verdictRow(page, "CPU")).toContainText("Not enforced0.5 cores0.5 coresunlimited");
  await page.keyboard.press("]");
  await expect(verdictRow(page, "CPU")).toContainText("EnforcedWas not enforced earlier");
});

test("2,000 rows draw only those in view, keep still under the pointer, and Back comes to the same place", async ({
  page,
  server,
  engines,
}) => {
  const id = await engines.ok.run("--name", "model", TEST_IMAGE, "sleep", "120");
  const find = async () =>
    (await server.client.listSandboxes()).find(({ containerId, sample }) => containerId === id && sample);
  await expect.poll(find).toBeDefined();
  const model = (await find())!;
  // No test machine can run that many, so the stream is a real container's view, copied under other names.
  const sandboxes = Array.from({ length: 2000 }, (_, index) => ({
    ...model,
    id: `${index}`,
    name: `copy-${index}`,
    service: { group: null, name: `copy-${index}` },
    verdicts: [],
    sample: { ...model.sample, cpuPercent: index },
  }));
  const snapshot = JSON.stringify({ engines: await server.client.listEngines(), sandboxes, services: [] });
  await page.addInitScript((first) => {
    const reach = window.fetch;
    window.fetch = async (input, init) => {
      if (!String(input).endsWith("/api/v1/events")) return reach(input, init);
      const start = (stream: ReadableStreamDefaultController) => {
        const say = (text: string) => stream.enqueue(new TextEncoder().encode(text));
        addEventListener("message", ({ data }) => say(`event: samples\ndata: ${data}\n\n`), {
          signal: init?.signal ?? undefined,
        });
        say(`event: snapshot\ndata: ${first}\n\n`);
      };
      return new Response(new ReadableStream({ start }), { headers: { "content-type": "text/event-stream" } });
    };
  }, snapshot);
  await page.goto("/");
  await page.getByRole("searchbox").fill("copy-1");
  await page.getByRole("button", { name: "CPU" }).click();
  await expect(page).toHaveURL(/q=copy-1&sort=-cpu/);
  const rows = page.getByRole("table", { name: "Sandboxes" }).getByRole("rowgroup").getByRole("row");
  await expect(rows.first()).toContainText("copy-1999");
  expect(await rows.count()).toBeLessThan(50);

  await rows.first().hover();
  const items = [{ id: "1999", sample: { ...model.sample, cpuPercent: 0.5 } }];
  await page.evaluate((text) => postMessage(text), JSON.stringify({ items }));
  await expect(rows.first()).toContainText(/copy-1999.*0\.5%/);
  await page.mouse.move(0, 0);
  await expect(rows.first()).toContainText("copy-1998");
  await page.evaluate(
    (text) => postMessage(text),
    JSON.stringify({ items: [{ ...items[0], sample: sandboxes[1999]!.sample }] }),
  );
  await expect(rows.first()).toContainText("copy-1999");

  await page.mouse.wheel(0, 20_000);
  const nameAtMiddle = () =>
    page.evaluate(() => document.elementFromPoint(200, 400)?.closest("[role=row]")?.querySelector("a")?.textContent);
  await expect.poll(nameAtMiddle).toMatch(/^copy-16/);
  const name = await nameAtMiddle();
  await page.mouse.click(200, 400);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("model is running");
  await page.goBack();
  await expect(page.getByRole("searchbox")).toHaveValue("copy-1");
  await expect.poll(nameAtMiddle).toBe(name);
});

test("two long names that differ at the end are told apart on a phone, and a paused container says so", async ({
  page,
  engines,
}) => {
  const names = ["a", "b"].map((end) => `${"integration-tests-of-the-payment-service-".repeat(2)}${end}`);
  for (const name of names) await engines.ok.run("--name", name, TEST_IMAGE, "sleep", "120");
  await page.setViewportSize({ width: 390, height: 900 });
  await page.goto("/?q=integration");
  for (const name of names) {
    const link = page.getByRole("link", { name, exact: true });
    expect(
      await link.evaluate((own) => [own.scrollWidth <= own.clientWidth, own.scrollHeight <= own.clientHeight]),
    ).toEqual([true, true]);
  }
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390);

  await engines.ok.docker("pause", names[0]!);
  await expect(sandboxRow(page, names[0]!)).toContainText("Paused");
  await expect(sandboxRow(page, names[1]!)).not.toContainText("Paused");
  await engines.ok.docker("unpause", names[0]!);
  await expect(sandboxRow(page, names[0]!)).not.toContainText("Paused");
});
