import { PROGRAMS } from "../lab/compose";
import { TEST_IMAGE } from "../lab/engines";
import { expectAccessible } from "./accessible";
import { expect, sandboxRow, test } from "./fixtures";

const inShop = (service: string) => [
  "--label",
  "com.docker.compose.project=shop",
  "--label",
  `com.docker.compose.service=${service}`,
];

test("a crashed service stays in view, and the end of its log is one click away", async ({ page, engines }) => {
  await page.goto("/");
  await engines.ok.run(
    ...inShop("mailer"),
    TEST_IMAGE,
    "sh",
    "-c",
    "seq 1000; echo '<b>fatal</b>: no database'; exit 3",
  );
  const row = sandboxRow(page, "shop/mailer");
  await expect(row).toContainText(/Not running.*Down\. Exited 3/);
  await expect(page.getByText("1 service needs attention")).toBeVisible();
  await expectAccessible(page);

  await row.getByRole("link").first().click();
  const log = page.getByRole("log");
  await expect(log.getByText("<b>fatal</b>: no database")).toBeInViewport();
  await page.getByRole("searchbox", { name: "Search the log" }).fill("17");
  await expect(log.getByRole("paragraph")).toHaveCount(20);
  await expectAccessible(page);
  await page.getByRole("region", { name: "Executions" }).getByRole("link").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(/^Exited 3/);
});

test("a service's page marks its kill and its change of limit, and a drag looks closer", async ({ page, engines }) => {
  const limited = ["--memory", "32m", "--memory-swap", "32m", "--cpus", "1", "--restart", "on-failure:2"];
  const id = await engines.ok.run(...inShop("worker"), ...limited, TEST_IMAGE, ...PROGRAMS.leak(6, 64));
  await page.goto("/?q=shop/worker");
  await expect(sandboxRow(page, "worker")).toContainText("Out of memory. Killed at 32 MiB");
  await engines.ok.docker("update", "--memory", "128m", "--memory-swap", "128m", id);
  await page.getByRole("link", { name: "History and log of shop/worker" }).click();

  await expect(page.getByRole("region", { name: "Events" })).toContainText(
    /Killed at 32 MiB.*Memory from 32 MiB to 128 MiB/,
  );
  const memory = page.getByRole("region", { name: "Memory chart" });
  await expect(memory).toContainText("limit 128 MiB");
  await expect(memory.locator(".chart-mark").nth(1)).toBeAttached();

  const { x, y, width } = (await memory.boundingBox())!;
  await page.mouse.move(x + width / 3, y + 100);
  await page.mouse.down();
  await page.mouse.move(x + width / 2, y + 100);
  await page.mouse.up();
  await expect(page).toHaveURL(/from=.*&to=/);
  await expect(memory).toContainText("not running, or not watched");
  await page.goBack();
  await expect(page.getByRole("radio", { name: "Hour" })).toBeChecked();
});
