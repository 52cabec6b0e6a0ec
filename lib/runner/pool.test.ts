import { setImmediate as settle } from "node:timers/promises";
import { expect, it, onTestFinished } from "vitest";
import { NO_LIMITS } from "../contract";
import type { SandboxSpec } from "../engine/sandbox";
import { deferred } from "../util/deferred";
import { Pool, type Wanted } from "./pool";
import type { PreparedSandbox } from "./prepared-sandbox";

const spec = (id: string, pids = 64): SandboxSpec => ({
  image: { id, volumes: [] },
  limits: { ...NO_LIMITS, pids },
  runtime: null,
});

function newPool(size: number) {
  const living = new Map<SandboxSpec[], () => void>();
  const prepare = async (made: SandboxSpec) => {
    const [key, ended] = [[made], deferred()];
    living.set(key, ended.resolve);
    const remove = async () => void living.delete(key);
    return {
      holder: { channel: { closed: ended.promise } },
      launcher: { ended: ended.promise },
      remove,
    } as PreparedSandbox;
  };
  const pool = new Pool(prepare, { size, idleMs: 60_000 }, () => {});
  onTestFinished(() => pool.close());
  const use = async (wanted: SandboxSpec, headStart?: Wanted["headStart"]) => {
    const { warm, refill } = pool.take(wanted, { tag: "python", headStart });
    const sandbox = await warm;
    await sandbox?.remove();
    refill();
    await settle();
    return sandbox?.launcher.waitsFor ? "ahead" : warm ? "warm" : "cold";
  };
  return { use, living, waiting: () => [...living.keys()].flat() };
}

it("gives a warm sandbox only for the same image and limits", async () => {
  const { use } = newPool(4);
  expect([await use(spec("a")), await use(spec("a")), await use(spec("a", 8))]).toEqual(["cold", "warm", "cold"]);
});

it("removes the sandboxes of an image whose tag has moved on", async () => {
  const { use, waiting } = newPool(4);
  await use(spec("before"));
  expect([await use(spec("after")), waiting()]).toEqual(["cold", [spec("after")]]);
});

it("makes room by removing the oldest sandbox of another spec", async () => {
  const { use, waiting } = newPool(2);
  for (const pids of [8, 16, 32]) await use(spec("a", pids));
  expect(waiting()).toEqual([spec("a", 16), spec("a", 32)]);
});

it("does not hand out a sandbox that ended while it waited", async () => {
  const { use, living } = newPool(2);
  await use(spec("a"));
  for (const end of living.values()) end();
  await settle();
  expect(await use(spec("a"))).toBe("cold");
});

const headStart = async ({ launcher }: PreparedSandbox) => void (launcher.waitsFor = "main.py");

it("gives a head start while every request can use one, and never hands it to one that cannot", async () => {
  const { use } = newPool(4);
  const got = [];
  for (const fits of [true, true, false, true, false]) got.push(await use(spec("a"), fits ? headStart : undefined));
  expect(got).toEqual(["cold", "ahead", "cold", "warm", "warm"]);
});

it("goes back to plain sandboxes once a head start has failed", async () => {
  const { use } = newPool(4);
  const got = [];
  for (let count = 0; count < 3; count++) got.push(await use(spec("a"), () => Promise.reject(new Error("no mkfifo"))));
  expect(got).toEqual(["cold", "cold", "warm"]);
});
