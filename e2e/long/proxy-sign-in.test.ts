import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { Client } from "../../lib/client";
import { folderWith } from "../lab/commands";
import { lacks, sharedEngine } from "../lab/engines";
import { startNginx } from "../lab/nginx";
import { ADMIN_TOKEN, startServer } from "../lab/server";

const SITE = "https://limits.example.test";
const SECRET = "what-only-nginx-and-limitproof-know";
/** nginx connects from here, so that it differs from the test's own address. */
const PROXY = "127.0.0.2";

it.skipIf(lacks("nginx") || process.platform !== "linux")(
  "signs in the users whom nginx has authenticated, and nobody else",
  async () => {
    const config = `trustedProxy:
  address: ${PROXY}
  secret: ${SECRET}
  groupsHeader: Remote-Groups
  users: {alice: admin}
  groups: {dev: run}`;
    const server = await startServer({
      engines: { ok: await sharedEngine("ok") },
      config,
      flags: ["--public-url", SITE],
    });
    onTestFinished(() => server.stop().then(() => {}));
    const users = folderWith({ users: ["alice", "bob", "carol"].map((name) => `${name}:{PLAIN}open\n`).join("") });
    const reach = await startNginx(`location / {
    auth_basic limitproof; auth_basic_user_file ${join(users, "users")};
    set $groups ""; if ($remote_user = bob) { set $groups "staff,dev"; }
    proxy_pass ${server.url}; proxy_bind ${PROXY}; proxy_http_version 1.1;
    proxy_set_header Host $host;
    proxy_set_header Remote-User $remote_user;
    proxy_set_header Remote-Groups $groups;
    proxy_set_header Limitproof-Proxy-Secret ${SECRET};
  }
  location /no-secret/ {
    proxy_pass ${server.url}/; proxy_bind ${PROXY};
    proxy_set_header Remote-User alice;
  }`);
    const browserOf =
      (user: string, own: Record<string, string> = { origin: SITE }): typeof fetch =>
      (url, init) =>
        reach(url, { ...init, headers: { ...init?.headers, authorization: `Basic ${btoa(`${user}:open`)}`, ...own } });
    const clientOf = (...who: Parameters<typeof browserOf>) => new Client({ url: SITE, fetch: browserOf(...who) });
    const [alice, bob] = [clientOf("alice"), clientOf("bob")];

    expect(await (await browserOf("alice")(`${SITE}/history`)).text()).toContain("/_next/static/");
    expect((await alice.getSession()).caller).toEqual({ name: "user:alice", scope: "admin" });
    const live = alice.watch();
    expect((await live.next()).value).toMatchObject({ type: "snapshot" });
    await live.return();

    const { id, caller } = await bob.run({ command: "true" });
    expect(caller).toBe("user:bob");
    await alice.run({ command: "true" });
    expect((await bob.listExecutions()).items.map((each) => each.id)).toEqual([id]);
    expect((await alice.listExecutions({ caller: "user:bob" })).items).toHaveLength(1);
    expect((await browserOf("bob")(`${SITE}/api/v1/executions/${id}/report`)).status).toBe(200);
    await expect(bob.listTokens()).rejects.toMatchObject({ status: 403 });

    const refused = await browserOf("carol")(SITE);
    expect([refused.status, await refused.text()]).toEqual([
      403,
      expect.stringContaining("user:carol, who has no scope here"),
    ]);
    const claims = { "remote-user": "alice", "remote-groups": "dev" };
    await expect(clientOf("carol", claims).getSession()).rejects.toMatchObject({ status: 403 });
    await expect(clientOf("alice", {}).run({ command: "true" })).rejects.toThrow("Origin: is required");
    await expect(clientOf("alice", { origin: "https://other.example.test" }).run({ command: "true" })).rejects.toThrow(
      "Origin:",
    );

    const direct = (headers: Record<string, string>) =>
      fetch(`${server.url}/api/v1/session`, { headers }).then(({ status }) => status);
    expect(await direct({ ...claims, "limitproof-proxy-secret": SECRET, "x-forwarded-for": PROXY })).toBe(401);
    expect((await reach(`${SITE}/no-secret/api/v1/session`)).status).toBe(401);
    expect(await direct({ authorization: `Bearer ${ADMIN_TOKEN}` })).toBe(200);
  },
);
