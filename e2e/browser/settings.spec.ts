import { Client } from "../../lib/client";
import { startServer } from "../lab/server";
import { webhookReceiver } from "../lab/webhook-receiver";
import { expect, signIn, test } from "./fixtures";

test("an admin makes a token, tests a webhook and revokes the token", async ({ page, engines: { ok } }) => {
  const receiver = await webhookReceiver();
  const server = await startServer({ engines: { ok }, config: `webhooks: [{ name: pager, url: "${receiver.url}" }]` });
  const dialog = page.getByRole("dialog");
  const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
  try {
    await signIn(page, server);
    await page.goto(`${server.url}/settings`);
    await press("New token");
    await dialog.getByLabel("Name").fill("two words");
    await press("Create token");
    await expect(dialog).toContainText("letters, digits");
    await dialog.getByLabel("Name").fill("reviewer");
    await dialog.getByLabel("Scope").selectOption("read");
    await press("Create token");
    const secret = /limitproof_[\da-f]+/.exec(await dialog.getByRole("region", { name: "Secret" }).innerText())![0];
    await press("Done");
    await expect(page.getByRole("listitem").filter({ hasText: "reviewer" })).toContainText("never used");
    await expect(page.getByText(secret)).toHaveCount(0);

    await press("Send test to pager");
    await expect(page.getByText("Delivered", { exact: true })).toBeVisible();
    expect(receiver.requests).toHaveLength(1);

    await signIn(page, server, secret);
    await expect(page.getByText("Tokens, webhooks and retention are for admins")).toBeVisible();

    await signIn(page, server);
    await press("Revoke reviewer");
    await press("Revoke");
    await expect(page.getByText("Revoked by admin")).toBeVisible();
    await expect(new Client({ url: server.url, token: secret }).getSession()).rejects.toMatchObject({ status: 401 });
  } finally {
    await server.stop();
    receiver.close();
  }
});
