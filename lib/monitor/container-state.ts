import type { ContainerEvent, ContainerRecord } from "../engine/engine";

export const eventTime = (event: ContainerEvent): Date => new Date(event.timeNano / 1e6);

/** Docker writes year 1 for a time that has not come. */
export function recordTime(text: string | undefined): string | null {
  return Date.parse(text ?? "") > 0 ? new Date(text ?? "").toISOString() : null;
}

/** Docker calls a container running while it waits to restart it, though it has no process then. */
export function isRunning(
  record: ContainerRecord | null,
): record is ContainerRecord & { State: { Restarting: false } } {
  return record !== null && record.State.Running && !record.State.Restarting;
}
