import { PassThrough } from "node:stream";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import type { Host } from "../contract";
import type { ContainerEvent, ContainerRecord } from "../engine/container";
import type { Engine } from "../engine/engine";
import { DEFAULT_POLICY } from "../policy/policy";
import { quiet, scratchStore } from "../store/fixtures/scratch-store";
import { Collector } from "./collector";
import { ContainerNews } from "./container-news";
import { EngineConnection } from "./engine-connection";
import { SandboxRegistry } from "./sandbox-registry";

// A scripted engine, for orders of events that a real one gives only by chance. e2e/long has the real ones.
const at = (second: number) => new Date(Date.UTC(2026, 0, 1, 0, 0, second));

let store: Awaited<ReturnType<typeof scratchStore>>;
let collector: Collector;
let records: Map<string, ContainerRecord>;
let events: PassThrough;
let heard: string[];
let removed: string[];

function put(id: string, startedSecond: number, own: Partial<ContainerRecord> = {}) {
  const times = { createdAt: at(0).toISOString(), startedAt: at(startedSecond).toISOString(), finishedAt: null };
  const rest = {
    name: id,
    host: "host",
    image: "app",
    labels: {},
    command: [],
    envNames: [],
    evidence: [],
    maker: null,
    startError: null,
  };
  records.set(id, {
    id,
    running: true,
    pid: 0,
    restart: { waiting: false },
    ...times,
    ...rest,
    ...own,
  } as ContainerRecord);
}
const send = (containerId: string, second: number, event: Partial<ContainerEvent>) =>
  events.write({ containerId, at: at(second), maker: null, host: "host", ...event });

async function start() {
  const having = (running: boolean) => [...records.values()].filter((record) => record.running === running);
  const engine: Partial<Engine> = {
    hasCgroups: false,
    openKernel: () => null,
    hasEndedUnheard: () => false,
    watch: async () => events,
    listRunning: async () => having(true).map(({ id }) => id),
    listStopped: async () => having(false).map(({ id, exitCode }) => ({ containerId: id, clean: exitCode === 0 })),
    listOwn: async () =>
      [...records.values()].flatMap(({ id, maker }) => (maker?.instanceId === "me" ? { containerId: id, maker } : [])),
    describe: async (id) => records.get(id) ?? null,
    remove: async (id) => void removed.push(id),
    sandboxIdOf: (id) => id,
    evidenceOn: () => [],
  };
  const connection = new EngineConnection("now", "main", new Set(), engine as Engine, new AbortController().signal);
  connection.hosts = [{ name: "host", controllers: [] } as unknown as Host];
  const news = new ContainerNews();
  news.on("started", ({ sandbox, seenFromStart }) =>
    heard.push(`${seenFromStart ? "started" : "running"} ${sandbox.identity.name}`),
  );
  news.on("ended", ({ identity }, { asked }) => heard.push(`ended ${identity.name}, asked: ${asked}`));
  news.on("found", (_connection, { id }) => heard.push(`found ${id}`));
  for (const type of ["stopped", "removed"] as const) news.on(type, (_connection, id) => heard.push(`${type} ${id}`));
  const own = { instanceId: "me", liveConnections: new Set(["now"]), sandboxes: new SandboxRegistry() };
  collector = new Collector(connection, { ...store, ...own, news, policy: DEFAULT_POLICY, log: quiet });
  await collector.start();
}

beforeEach(async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  [store, records, events, heard, removed] = [
    await scratchStore(),
    new Map(),
    new PassThrough({ objectMode: true }),
    [],
    [],
  ];
});
afterEach(async () => {
  collector.close();
  await store.discard();
  vi.useRealTimers();
});

it("announces what runs and what has failed, and removes only its own leftovers", async () => {
  put("web", 1);
  put("job", 1, { running: false, exitCode: 0 });
  put("crashed", 1, { running: false, exitCode: 1 });
  put("left", 1, { maker: { instanceId: "me", connectionId: "earlier" } });
  put("in-use", 1, { maker: { instanceId: "me", connectionId: "now" } });
  put("theirs", 1, { running: false, exitCode: 1, maker: { instanceId: "other", connectionId: "earlier" } });
  await start();
  await vi.waitFor(() => expect(removed).toEqual(["left"]));
  expect(heard).toEqual(["running web", "found crashed"]);
});

it.each([
  [15, true],
  [1, false],
])("takes an end after signal %i to be asked for: %s", async (signal, asked) => {
  put("web", 1);
  await start();
  put("web", 1, { running: false });
  send("web", 5, { type: "signalled", signal });
  send("web", 6, { type: "ended", exitCode: 1 });
  send("web", 6, { type: "stopped" });
  send("web", 7, { type: "removed" });
  await vi.waitFor(() =>
    expect(heard).toEqual(["running web", `ended web, asked: ${asked}`, "stopped web", "removed web"]),
  );
});

it.each<[string, number, ContainerEvent["type"][], string]>([
  ["an OOM report", 137, ["oom"], "oom-killed"],
  ["nothing", 137, [], "exited"],
  ["the next run's OOM report", 137, ["started", "oom"], "exited"],
  ["an OOM report, though it was not killed", 1, ["oom"], "exited"],
])("judges an end that is followed by %s", async (_name, exitCode, later, outcome) => {
  put("web", 1);
  await start();
  const [recording] = store.recorder.unfinished();
  put("web", 1, { running: false, oomKilled: false });
  send("web", 6, { type: "ended", exitCode });
  for (const type of later) send("web", 7, { type });
  await vi.waitFor(() => expect(heard).toContain("ended web, asked: false"), { timeout: 20_000 });
  expect(recording!.execution).toMatchObject({ outcome, exitCode });
});

it("does not end a listed run for the late news of the one before it", async () => {
  put("web", 10);
  await start();
  send("web", 9, { type: "ended", exitCode: 1 });
  send("web", 10, { type: "started" });
  send("web", 11, { type: "removed" });
  await vi.waitFor(() => expect(heard).toEqual(["running web", "removed web"]));
});

it("closes a run whose end was skipped, when its next start comes", async () => {
  put("web", 1);
  await start();
  put("web", 10);
  send("web", 10, { type: "started" });
  await vi.waitFor(() => expect(heard).toEqual(["running web", "ended web, asked: null", "started web"]));
});

it("finds in the list a start and an end that had no event, and announces a stopped container once", async () => {
  put("web", 1);
  put("old", 1, { running: false, exitCode: 1 });
  await start();
  put("web", 1, { running: false, exitCode: 1, finishedAt: at(5).toISOString() });
  put("new", 6);
  vi.advanceTimersByTime(30_000);
  const wanted = ["running web", "found old", "ended web, asked: null", "running new", "found web"];
  await vi.waitFor(() => expect(heard).toEqual(wanted), { timeout: 20_000 });
});
