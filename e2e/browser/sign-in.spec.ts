import { readFileSync } from "node:fs";
import type { Locator, Page } from "@playwright/test";
import { ADMIN_TOKEN } from "../lab/server";
import { expect, signIn, test } from "./fixtures";

const form = (page: Page) => page.getByRole("heading", { name: "Sign in to limitproof" });

async function downloaded(page: Page, control: Locator): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return readFileSync(await file.path(), "utf8");
}

test("every tab keeps its downloads through another sign-in, and all end at one sign-out", async ({ page, server }) => {
  const { id } = await server.client.run({ command: "echo kept >note.txt" });
  const other = await page.context().newPage();
  for (const tab of [page, other]) await tab.goto(`${server.url}/executions/${id}`);
  await signIn(page, server);
  for (const tab of [page, other]) {
    expect(await downloaded(tab, tab.getByRole("link", { name: "note.txt" }))).toBe("kept\n");
  }

  const [request] = await Promise.all([page.waitForRequest("**/api/v1/session"), page.reload()]);
  const { cookie, "limitproof-key": key } = await request.allHeaders();
  const replay = async (headers: object) => (await fetch(request.url(), { headers: { ...headers } })).status;
  expect([await replay({ cookie }), await replay({ cookie, "limitproof-key": key })]).toEqual([401, 200]);

  await page.getByRole("button", { name: "Sign out" }).click();
  for (const tab of [page, other]) await expect(form(tab)).toBeVisible();
  expect(await replay({ cookie, "limitproof-key": key })).toBe(401);
});

test("a file's link works for whoever it is shared with, once they have signed in", async ({
  page,
  browser,
  server,
}) => {
  const { id } = await server.client.run({ command: "true" });
  await page.goto(`/executions/${id}`);
  const link = new URL((await page.getByRole("link", { name: "Report" }).getAttribute("href"))!, server.url);
  const colleague = await browser.newPage();
  await colleague.goto(link.href, { waitUntil: "commit" });
  await colleague.getByLabel("Token").fill(ADMIN_TOKEN);
  await colleague.getByRole("button", { name: "Sign in" }).click();
  await expect(colleague.getByText("Execution report")).toBeVisible();
  await colleague.close();

  await page.goto(link.pathname, { waitUntil: "commit" });
  await expect(page.getByText("Execution report")).toBeVisible();
});

test("a browser that has lost its key signs in again, and comes back to its page", async ({ page }) => {
  await page.goto("/history?q=anything");
  await page.evaluate(() => localStorage.clear());
  await page.reload({ waitUntil: "commit" });
  await page.getByLabel("Token").fill(ADMIN_TOKEN);
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page.getByText("No execution matches")).toBeVisible();
  await expect(page).toHaveURL("/history?q=anything");
});

test("someone whose token is revoked is told why, on the page and on the form", async ({ page, server }) => {
  const { id } = await server.client.run({ command: "true" });
  await signIn(page, server, (await server.client.createToken({ name: "leaver", scope: "run" })).secret);
  await page.goto(`/executions/${id}`);
  await expect(page.getByText("this token sees only those that it ran")).toBeVisible();
  await server.client.revokeToken("leaver");
  await page.locator("#connection").getByRole("button", { name: "Sign in" }).click();
  await expect(form(page)).toBeVisible();
  await expect(page.getByRole("alert")).toContainText("Your token was revoked");
});
