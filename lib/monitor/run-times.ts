import type { ContainerEvent, ContainerRecord } from "../engine/container";

const START_STAMP_MS = 2000;
const CLOCK_ROUNDING_MS = 5;

export type StartEvent = Extract<ContainerEvent, { type: "started" }>;
type Times = Pick<ContainerRecord, "createdAt" | "startedAt" | "finishedAt">;

/** When a run began. A container that restarts quickly can be in its next run by the time that its record is read. */
export function startOf(record: Times | null, event: Pick<StartEvent, "at"> | null): string {
  const recorded = record?.startedAt ?? null;
  const announced = event?.at ?? new Date();
  const ofLaterRun = event !== null && Date.parse(recorded ?? "") > announced.getTime() + CLOCK_ROUNDING_MS;
  return recorded === null || ofLaterRun ? announced.toISOString() : recorded;
}

/**
 * The engine stamps a start once the program is already running, so its first lines can be older than that. It stamps a
 * line when it reads it, so an earlier run's last lines can be as late as `earlierEnd`, when that end was announced.
 */
export function outputSince({ createdAt, startedAt, finishedAt }: Times, earlierEnd?: Date): Date {
  const [started = 0, finished = 0] = [startedAt, finishedAt].map((time) => Date.parse(time ?? "") || 0);
  const earlierRunEnded = finished < started ? finished + 1 : started - START_STAMP_MS;
  return new Date(Math.max(Date.parse(createdAt), earlierRunEnded, earlierEnd?.getTime() ?? 0));
}

/** A run's last lines can be stamped after its exit. Without its announced end, only a later run bounds them. */
export function outputUntil(record: Times, startedAt: string, announced: Date | null): Date | undefined {
  if (announced) return new Date(announced.getTime() + 1);
  return record.startedAt !== null && record.startedAt > startedAt ? new Date(record.startedAt) : undefined;
}

/** The engine announces an end after it has cleaned up, so the record's own time is better, if it is of this run. */
export function endOf(record: Times | null, startedAt: string, announced: Date): number {
  const finished = Date.parse(record?.finishedAt ?? "");
  return finished >= Date.parse(startedAt) && finished < announced.getTime() ? finished : announced.getTime();
}
