import { listenHttp, NO_UPSTREAM } from "../lab/listeners";
import { startServer } from "../lab/server";
import { expect, signIn, test, verdictRow } from "./fixtures";

test("the replay shows who was called and refused, and leads to their history", async ({ page, engines }) => {
  using site = await listenHttp((_asked, response) => response.end("hello"));
  const config = `profiles: { listed: { limits: { network: { mode: allow, hosts: ["${site.address}"] } } } }`;
  const server = await startServer({ engines: { ok: engines.ok }, config, env: NO_UPSTREAM });
  try {
    const code = `import time, urllib.request
urllib.request.urlopen("http://${site.address}").read()
time.sleep(0.3)
urllib.request.urlopen("https://example.net")`;
    const { id } = await server.client.run({ profile: "listed", code });
    const quiet = await server.client.run({ code: "print(1)" });
    await signIn(page, server);
    await page.goto(`${server.url}/executions/${id}`);

    const hosts = page.getByRole("region", { name: "Hosts" });
    await expect(hosts.getByRole("listitem")).toHaveText([
      new RegExp(`${site.address}Allowed1 request.* sent.* received`),
      /example\.net:443It is not on the allow-list\.Refused1 request/,
    ]);
    await expect(verdictRow(page, "Network")).toContainText("Enforced");
    await hosts.getByRole("button", { name: `Go to the first contact with ${site.address}` }).click();
    await expect(page.getByRole("region", { name: "Events" }).locator("[aria-current]")).toContainText(
      `Called ${site.address}`,
    );

    await hosts.getByRole("link", { name: "example.net:443" }).click();
    await expect(page).toHaveURL(/history\?called=example\.net/);
    await expect(page.locator(`a[href*="${id}"]`).first()).toBeVisible();
    await expect(page.locator(`a[href*="${quiet.id}"]`)).toHaveCount(0);
  } finally {
    await server.stop();
  }
});
