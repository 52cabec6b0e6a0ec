import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { expect, it, onTestFinished } from "vitest";
import { sharedEngine, TEST_IMAGE } from "../lab/engines";
import { metric } from "../lab/inspect-server";
import { ADMIN_TOKEN, startServer } from "../lab/server";

/** Each rename sends the name to every viewer, which fills a buffer far sooner than samples would. */
const NAME_CHARS = 120_000;
const MOST_BYTES = 24 * 2 ** 20;

it("drops a viewer that stops reading, and delays no other", async () => {
  const ok = await sharedEngine("ok");
  const id = await ok.run(TEST_IMAGE, "sleep", "300");
  const server = await startServer({ engines: { ok } });
  onTestFinished(async () => {
    await server.stop();
    await ok.docker("rm", "--force", id);
  });

  const { host, port } = new URL(server.url);
  const stalled = connect(Number(port), "127.0.0.1").on("error", () => {});
  stalled.write(`GET /api/v1/events HTTP/1.1\r\nHost: ${host}\r\nAuthorization: Bearer ${ADMIN_TOKEN}\r\n\r\n`);
  await once(stalled, "readable");
  const reader = server.client.watch();
  await reader.next();
  expect(await metric(server, "limitproof_viewers")).toBe(2);

  for (let sent = 0; (await metric(server, "limitproof_viewers")) === 2; sent += NAME_CHARS) {
    expect(sent).toBeLessThan(MOST_BYTES);
    const name = randomUUID().padEnd(NAME_CHARS, "x");
    await ok.docker("rename", id, name);
    for (let heard = false; !heard;) {
      const { value } = await reader.next();
      heard = value?.type === "sandbox" && value.data.name === name;
    }
  }

  await once(stalled.resume(), "close");
  expect(await metric(server, "limitproof_viewers")).toBe(1);
  expect((await server.client.run({ language: "shell", code: "echo hello" })).stdout).toBe("hello\n");
});
