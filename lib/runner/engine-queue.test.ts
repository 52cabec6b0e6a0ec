import { setImmediate as settle } from "node:timers/promises";
import { expect, it } from "vitest";
import { EngineQueue } from "./engine-queue";

const never = new AbortController().signal;

/** How many more the token can have accepted. */
function fill(queue: EngineQueue, caller: string): number {
  for (let count = 0; ; count++) {
    try {
      queue.admit(caller);
    } catch (error) {
      expect(error).toMatchObject({ code: "queue-full" });
      return count;
    }
  }
}

it.each([
  [8, 100, [108, 54, 36]],
  [1, 1, [2, 1, 0]],
  [1, 0, [1, 0, 0]],
])("with %i slots and %i waiting, admits %j from three greedy tokens in turn", (concurrency, queueLength, counts) => {
  const queue = new EngineQueue("e", { concurrency, queueLength });
  expect(["a", "b", "c"].map((caller) => fill(queue, caller))).toEqual(counts);
});

it("has room again for a token whose execution has left", () => {
  const queue = new EngineQueue("e", { concurrency: 1, queueLength: 1 });
  const place = queue.admit("a");
  expect(fill(queue, "a")).toBe(1);
  place[Symbol.dispose]();
  expect(fill(queue, "a")).toBe(1);
});

it("gives slots to tokens in turn, and to each token's executions in their order", async () => {
  const queue = new EngineQueue("e", { concurrency: 1, queueLength: 100 });
  const order: string[] = [];
  const run = async (name: string) => {
    using place = queue.admit(name[0]!);
    using _slot = await place.takeSlot(never);
    order.push(name);
    await settle();
  };
  await Promise.all(["a1", "a2", "a3", "a4", "b1", "b2", "c1"].map(run));
  expect(order).toEqual(["a1", "b1", "c1", "a2", "b2", "a3", "a4"]);
});

it("lets a stop cancel the wait for a slot, but not take away one that is in use", async () => {
  const queue = new EngineQueue("e", { concurrency: 1, queueLength: 100 });
  const stop = new AbortController();
  const first = await queue.admit("a").takeSlot(stop.signal);
  const cancelled = queue.admit("a").takeSlot(stop.signal);
  let granted = false;
  const third = queue
    .admit("a")
    .takeSlot(never)
    .then(() => (granted = true));
  stop.abort();
  await expect(cancelled).rejects.toThrow("aborted");
  await settle();
  expect(granted).toBe(false);
  first[Symbol.dispose]();
  expect(await third).toBe(true);
});
