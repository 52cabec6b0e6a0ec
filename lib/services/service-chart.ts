import { isDeepStrictEqual } from "node:util";
import { serviceId, type ServiceKey, type ServiceSamples } from "../contract";
import type { Metric } from "../present/metrics";
import type { Mark } from "../store/service-store";
import type { ServiceTracker } from "./service-tracker";
import { toSample, type Step } from "./steps";

/** Marks of one kind that are closer than this share of the period would be drawn on top of each other. */
const MARK_PLACES = 120;
const MOST_EXECUTIONS = 50;

const iso = (ms: number): string => new Date(ms).toISOString();

function limitChanges(steps: Step[], metric: Metric): ServiceSamples["limits"][Metric] {
  const all = steps.map(({ at, limits: { [metric]: limit } }) => ({
    at,
    limit: { value: limit.value, status: limit.status },
  }));
  return all.flatMap(({ at, limit }, index) =>
    isDeepStrictEqual(limit, all[index - 1]?.limit) ? [] : { at: iso(at), ...limit },
  );
}

function endedExecution({ at, kind, summary, executionId, run }: Mark): ServiceSamples["executions"] {
  if (!run || executionId === null) return [];
  const { containerName, startedAt } = run;
  return [{ id: executionId, containerName, startedAt, finishedAt: iso(at), summary, crashed: kind === "crash" }];
}

/** One service over a period: what it used, its limits as they were, what happened to it, and its executions. */
export async function serviceChart(
  tracker: Pick<ServiceTracker, "history" | "containersOf">,
  key: ServiceKey,
  { from, to }: { from: number; to: number },
): Promise<ServiceSamples> {
  const { history } = tracker;
  const service = serviceId(key);
  const running = tracker.containersOf(key).flatMap(({ run }) => {
    if (!run || Date.parse(run.sandbox.identity.startedAt) >= to) return [];
    const { name: containerName, startedAt } = run.sandbox.identity;
    return {
      id: run.recording.execution.id,
      containerName,
      startedAt,
      finishedAt: null,
      summary: "Running",
      crashed: false,
    };
  });
  await history.write(false);
  const { stepMs, steps } = await history.steps(service, from, to, Date.now());
  const marks = await history.store.marks(service, Math.ceil((to - from) / MARK_PLACES), from, to + 1);
  const ended = (await history.store.ends(service, from, to, MOST_EXECUTIONS)).flatMap(endedExecution);
  return {
    from: iso(from),
    to: iso(to),
    stepMs,
    items: steps.map(toSample),
    limits: {
      cpu: limitChanges(steps, "cpu"),
      memory: limitChanges(steps, "memory"),
      pids: limitChanges(steps, "pids"),
    },
    marks: marks.map(({ at, kind, count, summary, executionId }) => ({
      at: iso(at),
      kind,
      count,
      summary,
      executionId,
    })),
    executions: [...running.filter(({ id }) => !ended.some((each) => each.id === id)), ...ended].slice(
      0,
      MOST_EXECUTIONS,
    ),
  };
}
