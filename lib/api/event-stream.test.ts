import { Writable } from "node:stream";
import type { Context } from "hono";
import { expect, it, onTestFinished } from "vitest";
import { MIB } from "../contract";
import { EventStream } from "./event-stream";
import type { ApiEnv } from "./route";

it("lets a viewer take a snapshot of any size, and drops one that falls behind after it", () => {
  const unread = Object.assign(new Writable({ write() {} }), { writeHead() {} });
  onTestFinished(() => void unread.destroy());
  const http = { env: { outgoing: unread }, var: { caller: { name: "admin" } }, req: { method: "GET" } };
  const stream = new EventStream(http as unknown as Context<ApiEnv>);

  const droppedAfter = [30, 3, 3, 1].map((size) => (stream.write(Buffer.alloc(size * MIB)), unread.destroyed));
  expect(droppedAfter).toEqual([false, false, false, true]);
});
