import { messageOf, serviceId, type ServiceKey, type ServiceLog } from "../contract";
import type { ContainerRecord, LogRange } from "../engine/container";
import type { Engine } from "../engine/engine";
import type { ServiceTracker } from "./service-tracker";

const MOST_CONTAINERS = 10;
const SEARCHED_LINES = 10_000;
const READ_WITHIN_MS = 10_000;
const GONE =
  "The engine no longer has this service's containers, so their log is gone. The policy's keepOutput stores it.";

export interface LogQuery {
  from?: Date;
  to?: Date;
  q?: string;
  lines: number;
}

async function readOne(
  engine: Engine,
  record: ContainerRecord,
  { from, to, q, lines }: LogQuery,
  signal: AbortSignal,
): Promise<ServiceLog> {
  const wanted = q?.toLowerCase();
  const range: LogRange = { since: from, until: to, last: to ? undefined : wanted ? SEARCHED_LINES : lines };
  const items: ServiceLog["items"] = [];
  const problems: string[] = [];
  try {
    for await (const line of engine.readLog(record, range, signal)) {
      if (wanted && !line.text.toLowerCase().includes(wanted)) continue;
      if (items.push({ ...line, containerName: record.name }) >= 2 * lines) items.splice(0, lines);
    }
    signal.throwIfAborted();
  } catch (error) {
    const why = signal.aborted
      ? "is too long to read in time. Choose a shorter period."
      : `cannot be read: ${messageOf(error)}`;
    problems.push(`The log of ${record.name} ${why}`);
  }
  return { items, problems };
}

/** The last lines of all of a service's containers that the engine still has, by their time. Nothing of it is stored. */
export async function serviceLog(
  tracker: ServiceTracker,
  engine: Engine,
  key: ServiceKey,
  query: LogQuery,
  left: AbortSignal,
): Promise<ServiceLog> {
  const followed = tracker
    .containersOf(key)
    .filter(({ removed }) => !removed)
    .sort((a, b) => Number(!a.run) - Number(!b.run) || b.heardAt - a.heardAt);
  const ends = await tracker.history.store.ends(
    serviceId(key),
    query.from?.getTime() ?? 0,
    query.to?.getTime() ?? Date.now(),
    MOST_CONTAINERS,
  );
  const ids = [...new Set([...followed, ...ends].map(({ containerId }) => containerId))].slice(0, MOST_CONTAINERS);
  const records = (await Promise.all(ids.map((id) => engine.describe(id)))).filter((record) => record !== null);
  if (records.length === 0) return { items: [], problems: [GONE] };

  const signal = AbortSignal.any([left, AbortSignal.timeout(READ_WITHIN_MS)]);
  const logs = await Promise.all(records.map((record) => readOne(engine, record, query, signal)));
  const items = logs.flatMap((log) => log.items).sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  const unread =
    followed.length > MOST_CONTAINERS
      ? [`Only ${MOST_CONTAINERS} of its ${followed.length} containers were read.`]
      : [];
  return { items: items.slice(-query.lines), problems: [...logs.flatMap((log) => log.problems), ...unread] };
}
