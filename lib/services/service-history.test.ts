import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { MIB, serviceId, type Sample } from "../contract";
import { RollUps } from "../retention/roll-ups";
import { newExecution, quiet, sampleAt, scratchStore } from "../store/fixtures/scratch-store";
import { SampleRoller } from "../store/sample-roller";
import { ServiceStore } from "../store/service-store";
import { HELD } from "./fixtures/history";
import { serviceChart } from "./service-chart";
import { ServiceHistory } from "./service-history";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const START = Date.parse(sampleAt(0).at);
const KEY = { engine: "main", group: null, name: `it's "web" \u00e9` };
const WEB = serviceId(KEY);

let store: Awaited<ReturnType<typeof scratchStore>>;
let history: ServiceHistory;
const restart = () => (history = new ServiceHistory(new ServiceStore(store.db), quiet));
beforeEach(async () => {
  store = await scratchStore();
  restart();
});
afterEach(() => store.discard());

function feed(from: number, to: number, use: (second: number) => Partial<Sample> = () => ({}), limits = HELD) {
  for (let second = from; second < to; second++) history.addSample(WEB, "a", sampleAt(second, use(second)), limits);
}
const read = (spanMs: number, now: number) => history.steps(WEB, now - spanMs, now, now);
const repeat = async (step: () => Promise<number>) => {
  while ((await step()) > 0);
};
const rollUp = (now: number, heldUntil = 0) =>
  new RollUps(history.store, new SampleRoller(store.db)).byAge(now, { maxAgeMs: 30 * DAY, heldUntil }, repeat);

it.each([
  [HOUR, 10_000],
  [12 * HOUR, MINUTE],
  [7 * DAY, 15 * MINUTE],
  [30 * DAY, HOUR],
])("keeps a one-second peak and the true mean over %i ms, before and after it is stored", async (spanMs, stepMs) => {
  feed(0, 1800, (second) => ({
    cpuPercent: second % 2 === 0 ? 10 : 30,
    memoryBytes: (second === 777 ? 200 : 50) * MIB,
  }));
  const unstored = await read(spanMs, START + 30 * MINUTE);
  await history.close();
  restart();
  for (const found of [unstored, await read(spanMs, START + 30 * MINUTE)]) {
    expect(found.stepMs).toBe(stepMs);
    expect(found.steps.reduce((sum, { count }) => sum + count, 0)).toBe(1800);
    expect(Math.max(...found.steps.map(({ memoryBytes }) => memoryBytes!))).toBe(200 * MIB);
    for (const step of found.steps)
      expect(step).toMatchObject({
        cpuPercent: expect.closeTo(20),
        peakCpuPercent: 30,
        diskReadBytesPerSecond: null,
        limits: HELD,
      });
  }
});

it("joins a step that a restart cut in two, and leaves a gap where nothing ran", async () => {
  feed(0, 5, () => ({ cpuPercent: 10 }));
  await history.close();
  restart();
  feed(5, 10, () => ({ cpuPercent: 30 }));
  feed(60, 70);
  const { steps } = await read(HOUR, START + 70_000);
  expect(steps.map(({ at, cpuPercent }) => [at - START, cpuPercent])).toEqual([
    [0, 20],
    [60_000, 1],
  ]);
});

it("gives the busiest replica, and never a limit as held that one of them lost", async () => {
  history.addSample(WEB, "a", sampleAt(0, { cpuPercent: 90 }), { ...HELD, cpu: { value: 50, status: "not-enforced" } });
  history.addSample(WEB, "b", sampleAt(1, { cpuPercent: 10, pids: 7 }), HELD);
  feed(10, 60);
  expect((await read(HOUR, START + MINUTE)).steps[0]).toMatchObject({ cpuPercent: 90, pids: 7 });
  expect((await read(DAY, START + MINUTE)).steps).toMatchObject([{ limits: { cpu: { status: "not-enforced" } } }]);
});

it("loses nothing while the disk refuses it", async () => {
  feed(0, 100);
  vi.spyOn(history.store, "add").mockRejectedValueOnce(new Error("SQLITE_FULL"));
  await history.write(true);
  await history.close();
  restart();
  expect((await read(HOUR, START + HOUR)).steps.map(({ count }) => count)).toEqual(Array(10).fill(10));
});

it("draws a week of kills as a few marks that still count them all", async () => {
  for (let minute = 0; minute < 7 * 1440; minute += 2) {
    history.addMark(WEB, {
      at: START + minute * MINUTE,
      kind: "oom-kill",
      count: 2,
      summary: `${minute}`,
      containerId: "a",
      executionId: null,
    });
  }
  const { marks } = await serviceChart({ history, containersOf: () => [] }, KEY, { from: START, to: START + 7 * DAY });
  expect(marks.length).toBeLessThanOrEqual(121);
  expect([marks.reduce((sum, { count }) => sum + count, 0), marks.at(-1)!.summary]).toEqual([
    7 * 1440,
    `${7 * 1440 - 2}`,
  ]);
});

it("drops fine steps as they age, and then the service, unless it is held", async () => {
  feed(0, 900);
  await history.close();
  const rows = async () => [await store.db.serviceSample.count(), await store.db.service.count()];
  const after = async (ageMs: number, heldUntil?: number) => rollUp(START + ageMs, heldUntil).then(rows);
  expect([await after(HOUR), await after(4 * HOUR), await after(3 * DAY)]).toEqual([
    [106, 1],
    [16, 1],
    [1, 1],
  ]);
  expect([await after(31 * DAY, START + DAY), await after(31 * DAY)]).toEqual([
    [1, 1],
    [0, 0],
  ]);
});

it("thins the old seconds of a long observed run, keeps its peak, and leaves the rest whole", async () => {
  const record = async (kind: "observed" | "managed", hours: number) => {
    const createdAt = sampleAt(0).at;
    const recording = await store.recorder.begin(newExecution(kind + hours, { kind, createdAt }));
    for (let second = 0; second < hours * 3600; second++) {
      recording.addSample(sampleAt(second, second === 4321 ? { memoryBytes: 9 * MIB, scratchBytes: 5 } : {}));
      if (second % 600 === 599) await store.recorder.flush([recording]);
    }
    recording.finish({ finishedAt: sampleAt(hours * 3600).at });
    await store.recorder.flush([recording]);
    return async () => (await store.executions.samples(recording.execution.id, { limit: 1e6 })).items;
  };
  const [long, short, managed] = [await record("observed", 5), await record("observed", 2), await record("managed", 4)];
  await rollUp(START + 5 * HOUR, START + 5 * HOUR);
  expect(await long()).toHaveLength(5 * 3600);

  await rollUp(START + 5 * HOUR);
  const old = (await long()).filter(({ at }) => Date.parse(at) < START + 3 * HOUR);
  expect(old).toContainEqual(sampleAt(4321, { memoryBytes: 9 * MIB, scratchBytes: 5 }));
  expect([old.length, (await long()).length - old.length, (await short()).length, (await managed()).length]).toEqual([
    47, 7200, 7200, 14_400,
  ]);
});

it("goes on with a trend after a restart", async () => {
  feed(0, 20, () => ({ cpuPercent: 7 }));
  await history.close();
  restart();
  feed(30, 31);
  await expect.poll(() => history.trend(WEB, START + 31_000).cpuPercent.slice(-5)).toEqual([null, 7, 7, null, 1]);
});
