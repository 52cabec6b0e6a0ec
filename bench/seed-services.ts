import { setImmediate } from "node:timers/promises";
import { MIB, serviceId, type Sample, type ServiceKey } from "../lib/contract";
import { EVERY_SECOND_FOR_MS } from "../lib/retention/roll-ups";
import { encodeStep, stepOf, type StepLimits } from "../lib/services/steps";
import { newExecution, quiet } from "../lib/store/fixtures/scratch-store";
import { encodeSamples } from "../lib/store/sample-codec";
import { SampleRoller } from "../lib/store/sample-roller";
import { ServiceStore, TIERS, type Mark, type StepRow } from "../lib/store/service-store";
import { openStore, type Store } from "../lib/store/store";

const [HOUR_MS, DAY_MS] = [3_600_000, 86_400_000];
const CHUNK_MS = 10_000;
const LIMITS: StepLimits = {
  cpu: { value: 50, status: "enforced" },
  memory: { value: 512 * MIB, status: "enforced" },
  pids: { value: 256, status: "enforced" },
};

export const keyOf = (index: number): ServiceKey => ({
  engine: "default",
  group: `project-${index % 20}`,
  name: `service-${index}`,
});

const times = (from: number, to: number, stepMs: number): number[] =>
  Array.from({ length: Math.max(0, Math.floor((to - from) / stepMs)) }, (_, index) => from + index * stepMs);

/** Every figure is present and moves, which is the most that a sample can take. */
function sampleAt(at: number): Sample {
  const any = (most: number): number => Math.round(Math.random() * most);
  return {
    at: new Date(at).toISOString(),
    cpuPercent: any(500) / 10,
    throttledPercent: any(100) / 10,
    memoryBytes: 200 * MIB + any(100 * MIB),
    cacheBytes: any(100 * MIB),
    pids: 20 + any(20),
    scratchBytes: any(16 * MIB),
    diskReadBytesPerSecond: any(MIB),
    diskWriteBytesPerSecond: any(MIB),
    networkInBytesPerSecond: any(MIB),
    networkOutBytesPerSecond: any(MIB),
    cpuPressurePercent: any(100) / 10,
    memoryPressurePercent: any(10) / 10,
    ioPressurePercent: any(10) / 10,
    sources: { cpu: "kernel", memory: "kernel", pids: "kernel" },
  };
}

/** The first service is killed and restarted every minute, and the others are deployed once a day. */
function marksOf(index: number, from: number, now: number): Mark[] {
  const everyMs = index === 0 ? 60_000 : DAY_MS;
  return times(from, now, everyMs).flatMap((at): Mark[] => {
    const shared = {
      count: 1,
      containerId: "c".repeat(64),
      executionId: "e".repeat(24),
      summary: "Killed after 1 min at its 512 MiB memory limit",
    };
    const run = { containerName: keyOf(index).name, startedAt: new Date(at).toISOString(), loops: true };
    const kill = { limitBytes: 512 * MIB, bytesPerSecond: 8 * MIB, watchedMs: everyMs };
    const ended = { ...shared, at: at + everyMs - 1 };
    return [
      { ...shared, at, kind: "start" },
      { ...ended, kind: "crash", run },
      ...(index === 0 ? [{ ...ended, kind: "oom-kill" as const, kill }] : []),
    ];
  });
}

async function addRun(
  store: Store,
  from: number,
  to: number,
  chunks: { lastAt: Date; json: string }[],
): Promise<string> {
  const recording = await store.recorder.begin(
    newExecution("", { kind: "observed", createdAt: new Date(from).toISOString() }),
  );
  recording.finish({ outcome: "killed", finishedAt: new Date(to).toISOString() });
  await store.recorder.flush([recording]);
  const executionId = recording.execution.id;
  await store.db.sampleChunk.createMany({
    data: chunks.map((chunk, seq) => ({ ...chunk, executionId, seq: seq + 1 })),
  });
  // The driver frees its statements only when the event loop turns.
  await setImmediate();
  return executionId;
}

const everySecond = (from: number, to: number): { lastAt: Date; json: string }[] =>
  times(from, to, CHUNK_MS).map((at) => ({
    lastAt: new Date(at + CHUNK_MS - 1000),
    json: encodeSamples(times(at, at + CHUNK_MS, 1000).map(sampleAt)),
  }));

/**
 * Stores what a server holds after watching so many services for so many days. One day of one run goes through the
 * real roll-up, and every other day is a copy of that, since taking each second would be 500 million samples.
 */
export async function seedServices(dataDir: string, services: number, days: number): Promise<void> {
  const store = await openStore(dataDir, quiet);
  const history = new ServiceStore(store.db);
  const now = Math.floor(Date.now() / HOUR_MS) * HOUR_MS;
  const from = now - days * DAY_MS;
  const executionId = await addRun(store, from, from + DAY_MS, everySecond(from, from + DAY_MS));
  const rolling = new SampleRoller(store.db).rollUp({ after: from, before: from + DAY_MS }, EVERY_SECOND_FOR_MS, now);
  while (!(await rolling.next()).done);
  const rolledDay = await store.db.sampleChunk.findMany({
    where: { executionId },
    select: { lastAt: true, json: true },
  });
  // Just before a roll-up, an hour more than is promised still has every second.
  const unrolled = everySecond(now - EVERY_SECOND_FOR_MS - HOUR_MS, now);

  for (let index = 0; index < services; index++) {
    const service = serviceId(keyOf(index));
    const steps = TIERS.flatMap(({ stepMs, keptMs }) =>
      times(Math.max(from, now - keptMs), now, stepMs).map((at): StepRow => [
        service,
        stepMs,
        at,
        encodeStep({ ...stepOf(sampleAt(at), at, LIMITS), count: stepMs / 1000 }),
      ]),
    );
    await history.add(
      steps,
      marksOf(index, from, now).map((mark) => [service, mark]),
    );
    for (const day of times(from, now, DAY_MS))
      await addRun(store, day, day + DAY_MS, day + DAY_MS < now ? rolledDay : [...rolledDay, ...unrolled]);
  }
  await store.close();
}
