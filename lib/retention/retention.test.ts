import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, it } from "vitest";
import { GIB, KIB, MIB, whyMoreIsKept } from "../contract";
import { judge } from "../limits/fixtures/judged";
import { DEFAULT_POLICY, type RetentionRules } from "../policy/policy";
import { DATABASE_FILE } from "../store/database";
import { newExecution, quiet as log, sampleAt, scratchStore } from "../store/fixtures/scratch-store";
import { Pruner } from "../store/pruner";
import { RetentionStore } from "../store/retention-store";
import { SampleRoller } from "../store/sample-roller";
import { ServiceStore } from "../store/service-store";
import { Retention } from "./retention";
import { RollUps } from "./roll-ups";
import { RulesInForce } from "./rules-in-force";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const NOW = Date.parse("2026-06-01T00:00:00Z");
const FAILED = { ...judge("memory", null, new Map()), status: "not-enforced" as const, flagged: true };
const iso = (ms: number) => new Date(ms).toISOString();

let store: Awaited<ReturnType<typeof scratchStore>>;
beforeEach(async () => {
  store = await scratchStore();
});
afterEach(() => store.discard());

/** As a server would have it when it starts. */
async function started(rules: Partial<RetentionRules> = {}) {
  const pruner = new Pruner(store.db);
  const policy = { ...DEFAULT_POLICY, retention: { ...DEFAULT_POLICY.retention, ...rules } };
  const rulesInForce = await RulesInForce.load(new RetentionStore(store.db), pruner, policy);
  const rollUps = new RollUps(new ServiceStore(store.db), new SampleRoller(store.db));
  return new Retention({ rulesInForce, pruner, rollUps, recorder: store.recorder, reserve: store.reserve, log });
}

/** On a database that has been kept under these rules until now. */
async function retention(rules: Partial<RetentionRules> = {}) {
  const all = { ...DEFAULT_POLICY.retention, ...rules, workspaceIdleMs: DEFAULT_POLICY.workspaces.idleMs };
  await new RetentionStore(store.db).save({ rules: all, checkedAt: NOW, heldUntil: 0 });
  return started(rules);
}

async function begin(at: number, code = "true") {
  const input = newExecution(code, { createdAt: iso(at) }, { labels: { team: "a" } });
  const recording = await store.recorder.begin({ ...input, stdin: "in" });
  recording["update"]({ state: "running", startedAt: iso(at) });
  return recording;
}

async function ended(at: number, { flagged = false, bytes = 1, code = "true" } = {}) {
  const recording = await begin(at - 1000, code);
  recording.addEvent({ type: "output", data: { stream: "stdout", text: "out" } });
  recording.addArtifacts([{ path: "blob", content: randomBytes(bytes) }]);
  recording["update"]({ state: "finished", outcome: "exited", finishedAt: iso(at), verdicts: flagged ? [FAILED] : [] });
  await store.recorder.flush([recording]);
  return recording.execution.id;
}

const kept = async () => (await store.history.list({ limit: 200 })).items.map(({ id }) => id).reverse();
const size = () => new Pruner(store.db).size();

describe("by age", () => {
  it("keeps flagged executions longer, and shows the period as pruned", async () => {
    await ended(NOW - 400 * DAY, { flagged: true, code: "only here" });
    const flagged = await ended(NOW - 300 * DAY, { flagged: true });
    await ended(NOW - 31 * DAY);
    const recent = await ended(NOW - 29 * DAY);
    await (await retention()).prune(NOW);

    expect(await kept()).toEqual([flagged, recent]);
    expect(await store.executions.get(recent)).toMatchObject({ request: { code: "true" }, stdout: "out" });
    expect(await store.coverage.gaps({}, [])).toEqual([
      { engine: null, from: iso(NOW - 400 * DAY - 1000), to: iso(NOW - 31 * DAY), reason: "pruned" },
    ]);
    const { source, event, artifact, label, stdin, document } = store.db;
    const rows = [source.count(), event.count(), artifact.count(), label.count(), stdin.count(), document.count()];
    expect(await Promise.all(rows)).toEqual([1, 2, 2, 2, 2, 2]);
  });

  it("records no period when nothing is old, and never removes what is running", async () => {
    const running = await begin(NOW - 1000 * DAY);
    const recent = await ended(NOW - DAY);
    await (await retention()).prune(NOW);
    expect(await kept()).toEqual([running.execution.id, recent]);
    expect(await store.coverage.gaps({}, [])).toEqual([]);
  });
});

describe("a start", () => {
  const YEAR = { maxAgeMs: 365 * DAY };

  it("with a forgotten policy keeps the earlier rules, until an admin applies the shorter ones", async () => {
    const ids = [await ended(NOW - 100 * DAY), await ended(NOW - DAY)];
    await ended(NOW - 366 * DAY);
    await retention(YEAR);
    for (let start = 0; start < 2; start++) await (await started()).prune(NOW);
    expect(await kept()).toEqual(ids);

    const keeper = await started();
    const view = await keeper.view(NOW);
    expect(view.overdue).toEqual({ executions: 1, workspaces: 0 });
    expect(whyMoreIsKept(view).join()).toContain("retention.maxAge stays at 365 days instead of 30 days");
    await keeper.applyPolicy("admin", NOW);
    await keeper.prune(NOW);
    expect(await kept()).toEqual(ids.slice(1));
    expect(whyMoreIsKept(await (await started()).view(NOW))).toEqual([]);
  });

  it("with a longer rule remembers it at once", async () => {
    const id = await ended(NOW - 100 * DAY);
    await retention();
    await (await started(YEAR)).prune(NOW);
    await (await started()).prune(NOW);
    expect(await kept()).toEqual([id]);
  });

  it.each([
    ["a long stop", () => retention()],
    ["an upgrade from a release that stored no rules", () => {}],
  ])("after %s holds what is there, through later starts too, and prunes what comes", async (_, before) => {
    await before();
    const id = await ended(NOW - DAY);
    const back = NOW + 200 * DAY;
    await (await started()).prune(back);
    await ended(back + 1);
    for (let day = 1; day <= 31; day++) await (await started()).prune(back + day * DAY);
    expect(await kept()).toEqual([id]);
    expect((await (await started()).view(back + 31 * DAY)).held.executions).toBe(1);
  });

  it("is not needed to notice a clock that jumps", async () => {
    const id = await ended(NOW - DAY);
    const keeper = await retention();
    await keeper.prune(NOW);
    await keeper.prune(NOW + 3650 * DAY);
    expect(await kept()).toEqual([id]);
  });

  it("does not shrink a database whose rules it cannot know", async () => {
    const ids = [await ended(NOW - 2 * DAY, { bytes: 2 * MIB }), await ended(NOW - DAY, { bytes: 2 * MIB })];
    await (await started({ maxBytes: MIB })).prune(NOW);
    expect(await kept()).toEqual(ids);
  });
});

it("leaves pruned text in no file of the data folder, not even as the search index's pieces", async () => {
  const isOnDisk = (text: string) =>
    readdirSync(store.folder).some((name) => readFileSync(join(store.folder, name)).includes(text));
  // The index leaves out what a piece shares with the one before it, so this one starts as no other does.
  const piece = "𝔰𝔢𝔠".slice(2);
  const keeper = await retention();
  for (let round = 0; round < 2; round++) {
    for (let count = 0; count < 20; count++)
      await ended(NOW - DAY, { code: `stays ${randomBytes(2000).toString("base64")}` });
    await ended(NOW - 31 * DAY, { code: "password = hunter2 𝔰𝔢𝔠" });
    expect([isOnDisk("hunter2"), isOnDisk(piece)]).toEqual([true, true]);
    await keeper.prune(NOW + round * HOUR);
    expect([isOnDisk("hunter2"), isOnDisk(piece)]).toEqual([false, false]);
  }
  expect((await store.history.count({ q: "stays" })).total).toBe(40);
  expect(await store.db.$queryRaw`PRAGMA integrity_check`).toEqual([{ integrity_check: "ok" }]);
});

describe("by size", () => {
  it("removes the oldest first, and hands the space back", async () => {
    const ids = [];
    for (let hours = 40; hours > 0; hours--) ids.push(await ended(NOW - hours * HOUR, { bytes: 512 * KIB }));
    await (await retention({ maxBytes: 8 * MIB })).prune(NOW);

    const left = await kept();
    expect(left).toEqual(ids.slice(-left.length));
    expect(left.length).toBeGreaterThanOrEqual(12);
    expect(statSync(join(store.folder, DATABASE_FILE)).size).toBeLessThan(8 * MIB);
  });

  it("lets no flood push flagged executions out, and spares the last minute", async () => {
    const flagged = await ended(NOW - 20 * DAY, { flagged: true });
    await ended(NOW - 120_000, { bytes: 2 * MIB });
    const fresh = await ended(NOW - 1000, { bytes: 2 * MIB });
    await (await retention({ maxBytes: MIB })).prune(NOW);
    expect(await kept()).toEqual([flagged, fresh]);
  });

  it("leaves room for new executions when flagged ones would fill it", async () => {
    const flagged = [];
    for (let days = 20; days > 0; days--)
      flagged.push(await ended(NOW - days * DAY, { flagged: true, bytes: MIB / 2 }));
    const plain = await ended(NOW - HOUR, { bytes: MIB });
    await (await retention({ maxBytes: 8 * MIB })).prune(NOW);

    const left = await kept();
    expect(left).toEqual([...flagged, plain].slice(-left.length));
    expect(left.length).toBeGreaterThan(8);
    expect((await size()).usedBytes).toBeLessThan(8 * MIB);
  });
});

describe("a container that never ends", () => {
  /** The database's size after each day of samples and throttling events. */
  async function watchFor(days: number, rules: Partial<RetentionRules>) {
    const recording = await begin(NOW);
    recording.addEvent({ type: "verdict", data: { limit: "memory", before: FAILED, after: FAILED } }, NOW);
    recording.addEvent({ type: "output", data: { stream: "stdout", text: "started" } }, NOW);
    const keeper = await retention(rules);
    const sizes = [];
    for (let at = NOW; at < NOW + days * DAY;) {
      for (const end = at + DAY / 4; at < end; at += 60_000) {
        recording.addSample(sampleAt(0, { at: iso(at), memoryBytes: 123_456_789 }));
        if (at % HOUR === 0) recording.addEvent({ type: "throttling", data: { active: true } }, at);
      }
      await store.recorder.flush([recording]);
      await keeper.prune(at);
      if (at % DAY === 0) sizes.push((await size()).fileBytes);
    }
    return { id: recording.execution.id, sizes };
  }

  it("levels off at its age, says so once, and keeps its output and verdict changes", async () => {
    const { id, sizes } = await watchFor(12, { samplesMaxAgeMs: 2 * DAY });
    const aDay = sizes[1]! - sizes[0]!;
    expect(sizes[11]! - sizes[3]!).toBeLessThan(aDay);

    const { items: samples } = await store.executions.samples(id, { limit: 10_000 });
    expect(samples[0]!.at >= iso(NOW + 9.5 * DAY) && samples[0]!.at <= iso(NOW + 10 * DAY)).toBe(true);
    const { items: events } = await store.executions.events(id, { limit: 1000 });
    expect(events.filter(({ type }) => type !== "throttling").map(({ type }) => type)).toEqual([
      "verdict",
      "output",
      "notice",
    ]);
    expect(events.length).toBeLessThan(60);
  });

  it("levels off at the size", async () => {
    const maxBytes = (await size()).usedBytes + 300 * KIB;
    const { sizes } = await watchFor(12, { samplesMaxAgeMs: 100 * DAY, maxBytes });
    expect(Math.max(...sizes)).toBeLessThan(maxBytes + 100 * KIB);
  });

  it("grows when nothing bounds it", async () => {
    const { sizes } = await watchFor(12, { samplesMaxAgeMs: 100 * DAY, maxBytes: GIB });
    expect(sizes[11]! - sizes[0]!).toBeGreaterThan(600 * KIB);
  });
});
