import type { ContainerRecord } from "../engine/container";
import { KILLED_EXIT_CODE } from "../monitor/outcome";
import { quoted, type End } from "./attention";

/** 128 and the number of SIGINT, SIGQUIT, SIGKILL or SIGTERM, with which people stop containers. */
const STOPPED_EXIT_CODES = [130, 131, KILLED_EXIT_CODE, 143];

export type Ended = Pick<ContainerRecord, "exitCode" | "oomKilled" | "startError" | "restart" | "interactive">;

export function wasKilledForMemory({ oomKilled, exitCode }: Ended): boolean {
  return oomKilled && exitCode === KILLED_EXIT_CODE;
}

export function isOutOfRestarts({ restart }: Ended): boolean {
  return restart.when === "on-failure" && !restart.waiting && restart.count >= restart.most;
}

function crashed(record: Ended): boolean {
  const { exitCode, startError, restart, interactive } = record;
  if (startError !== null && exitCode !== 0) return true;
  if (exitCode === 0 || interactive) return false;
  // Only a person keeps an engine from following a restart policy.
  if (restart.when !== "never") return restart.waiting || isOutOfRestarts(record);
  return wasKilledForMemory(record) || !STOPPED_EXIT_CODES.includes(exitCode);
}

/** How a container ended that nobody saw end, from its record alone. */
export function recordedEnd(record: Ended, at: number): End {
  const { exitCode, startError, restart } = record;
  const how = wasKilledForMemory(record) ? "Killed for lack of memory" : `Exited ${exitCode}`;
  return {
    at,
    summary: startError === null ? how : `The engine could not start it: ${quoted(startError)}`,
    crashed: crashed(record),
    waiting: restart.waiting,
    outOfRestarts: exitCode !== 0 && isOutOfRestarts(record),
    lastLines: [],
  };
}
