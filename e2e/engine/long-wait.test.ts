import { Agent, fetch as fetchWith } from "undici";
import { expect, it, onTestFinished } from "vitest";
import { Client } from "../../lib/client";
import { sharedEngine } from "../lab/engines";
import { ADMIN_TOKEN, startServer } from "../lab/server";

it("client.run outlasts fetch's patience in a queue, and runs each program once", async () => {
  const server = await startServer({ engines: { engine: await sharedEngine("ok") }, config: "concurrency: 1" });
  onTestFinished(() => server.stop().then(() => {}));
  // The library behind Node's fetch, with its five minutes cut to two seconds.
  const dispatcher = new Agent({ headersTimeout: 2000 });
  const failures: string[] = [];
  const impatient = ((url: string, init: object) =>
    fetchWith(url, { ...init, dispatcher }).catch((error) => {
      failures.push(error.cause?.code);
      throw error;
    })) as unknown as typeof fetch;
  const client = new Client({ url: server.url, token: ADMIN_TOKEN, fetch: impatient });

  const results = await Promise.all([1, 2].map((each) => client.run({ command: `sleep 2; echo ${each}` })));
  expect(results.map(({ stdout }) => stdout)).toEqual(["1\n", "2\n"]);
  expect(failures).toContain("UND_ERR_HEADERS_TIMEOUT");
  expect((await server.client.getTotals({ kind: "managed" })).total).toBe(2);
});
