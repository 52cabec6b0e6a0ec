import type { ServiceMark } from "../contract";
import type { Database } from "./database";
import { Prisma } from "./generated/client";
import type { Span } from "./pruner";

const ROWS_A_DELETE = 2000;
const HOUR_MS = 3_600_000;

/** Finest first. Every sample goes into each, and the coarsest is kept for as long as executions are. */
export const TIERS = [
  { stepMs: 10_000, keptMs: 3 * HOUR_MS },
  { stepMs: 60_000, keptMs: 48 * HOUR_MS },
  { stepMs: 900_000, keptMs: Infinity },
] as const;

/** `service` is what `serviceId` gives. */
export type StepRow = [service: string, stepMs: number, at: number, json: string];

export interface Mark extends Omit<ServiceMark, "at"> {
  at: number;
  containerId: string;
  /** On an end: the run that it ended, and whether that counts towards a loop of restarts. */
  run?: { containerName: string; startedAt: string; loops: boolean };
  /** On a kill: the limit that was met, how fast memory had been climbing, and for how long it had been watched. */
  kill?: { limitBytes: number | null; bytesPerSecond: number | null; watchedMs: number };
}

const idOf = (service: string): Prisma.Sql => Prisma.sql`(SELECT id FROM Service WHERE key = ${service})`;
const IS_END = Prisma.sql`json ->> 'run' IS NOT NULL`;

/** The history of services. Rows go in and out as one JSON text, which costs a fraction of Prisma's work on each. */
export class ServiceStore {
  constructor(private readonly db: Database) {}

  async add(steps: StepRow[], marks: [service: string, Mark][]): Promise<void> {
    const keys = JSON.stringify([...new Set([...steps, ...marks].map(([service]) => service))]);
    const ofEach = (rows: unknown[]): Prisma.Sql =>
      Prisma.sql`FROM json_each(${JSON.stringify(rows)}) AS row CROSS JOIN Service ON Service.key = row.value ->> 0`;
    const statements = [
      Prisma.sql`INSERT INTO Service (key) SELECT value FROM json_each(${keys}) WHERE value NOT IN (SELECT key FROM Service)`,
      Prisma.sql`INSERT INTO ServiceSample (serviceId, stepMs, at, json)
        SELECT Service.id, row.value ->> 1, row.value ->> 2, row.value ->> 3 ${ofEach(steps)}`,
      Prisma.sql`INSERT INTO ServiceMark (serviceId, at, kind, json)
        SELECT Service.id, row.value ->> '$[1].at', row.value ->> '$[1].kind', row.value -> 1 ${ofEach(marks)}`,
    ];
    await this.db.$transaction(statements.map((statement) => this.db.$executeRaw(statement)));
  }

  async has(service: string): Promise<boolean> {
    return (await this.db.service.count({ where: { key: service } })) > 0;
  }

  /** Each step's time, and its parsed JSON. */
  steps(service: string, stepMs: number, from: number, to: number): Promise<[at: number, stored: unknown][]> {
    return this.list(Prisma.sql`SELECT '[' || at || ',' || json || ']' AS item FROM ServiceSample
      WHERE serviceId = ${idOf(service)} AND stepMs = ${stepMs} AND at >= ${from} AND at < ${to}`);
  }

  /** For each kind and each stretch of `stepMs`, the latest mark, with the count of them all. Oldest first. */
  async marks(service: string, stepMs: number, from: number, to: number): Promise<Mark[]> {
    const marks = await this.list<Mark>(Prisma.sql`
      SELECT json_set(json, '$.count', total) AS item FROM (
        SELECT id, max(at), sum(iif(kind = 'oom-kill', json ->> 'count', 1)) AS total FROM ServiceMark
        WHERE serviceId = ${idOf(service)} AND at >= ${from} AND at < ${to}
        GROUP BY at / CAST(${stepMs} AS INTEGER), kind) CROSS JOIN ServiceMark USING (id)`);
    return marks.sort((a, b) => a.at - b.at);
  }

  /** The ends of the runs that overlap a period, newest first. */
  async ends(service: string, from: number, to: number, most: number): Promise<Mark[]> {
    const ends = await this.list<Mark>(Prisma.sql`SELECT json AS item FROM ServiceMark
      WHERE serviceId = ${idOf(service)} AND at >= ${from} AND json ->> '$.run.startedAt' < ${new Date(to).toISOString()}
      ORDER BY at DESC LIMIT ${most}`);
    return ends.sort((a, b) => b.at - a.at);
  }

  /** One container's latest ends, stops, kills and failures of health, oldest first. */
  async pastOf(service: string, containerId: string): Promise<Mark[]> {
    const marks = await this.list<Mark>(Prisma.sql`SELECT json AS item FROM ServiceMark
      WHERE serviceId = ${idOf(service)} AND json ->> 'containerId' = ${containerId}
        AND (kind IN ('stop', 'oom-kill', 'unhealthy') OR ${IS_END})
      ORDER BY at DESC LIMIT 200`);
    return marks.sort((a, b) => a.at - b.at);
  }

  /** About when the first of what is stored happened. */
  async oldest(): Promise<number | null> {
    const first = { orderBy: { id: "asc" }, select: { at: true } } as const;
    const rows = [await this.db.serviceSample.findFirst(first), await this.db.serviceMark.findFirst(first)];
    const times = rows.flatMap((row) => (row ? Number(row.at) : []));
    return times.length > 0 ? Math.min(...times) : null;
  }

  /** Removes a bounded share of one tier's steps, and gives their number. */
  removeSteps(stepMs: number, { after, before }: Span): Promise<number> {
    return this.db.$executeRaw`DELETE FROM ServiceSample WHERE id IN (
      SELECT s.id FROM Service CROSS JOIN ServiceSample s
      WHERE s.serviceId = Service.id AND stepMs = ${stepMs} AND at > ${after} AND at < ${before} LIMIT ${ROWS_A_DELETE})`;
  }

  removeMarks({ after, before }: Span): Promise<number> {
    return this.db.$executeRaw`DELETE FROM ServiceMark WHERE id IN (
      SELECT m.id FROM Service CROSS JOIN ServiceMark m
      WHERE m.serviceId = Service.id AND at > ${after} AND at < ${before} LIMIT ${ROWS_A_DELETE})`;
  }

  removeUnused(): Promise<number> {
    return this.db.$executeRaw`DELETE FROM Service WHERE id IN (SELECT id FROM Service v
      WHERE NOT EXISTS (SELECT 1 FROM ServiceSample WHERE serviceId = v.id)
        AND NOT EXISTS (SELECT 1 FROM ServiceMark WHERE serviceId = v.id) LIMIT ${ROWS_A_DELETE})`;
  }

  /** `query` gives JSON texts in a column `item`. */
  private async list<T>(query: Prisma.Sql): Promise<T[]> {
    const [row] = await this.db.$queryRaw<
      { items: string | null }[]
    >`SELECT group_concat(item) AS items FROM (${query})`;
    return JSON.parse(`[${row?.items ?? ""}]`) as T[];
  }
}
