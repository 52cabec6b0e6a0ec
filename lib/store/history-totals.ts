import {
  assuranceSchema,
  MOST_GROUPS,
  outcomeSchema,
  type Assurance,
  type Endings,
  type HistoryTotals,
  type Outcome,
} from "../contract";
import type { Database } from "./database";
import { Prisma } from "./generated/client";

const { sql } = Prisma;

type Whole = number | bigint;
interface EndingRow {
  outcome: Outcome | null;
  exitCode: Whole | null;
  count: Whole;
}

function zeroFor<Name extends string>(names: readonly Name[]): Record<Name, number> {
  return Object.fromEntries(names.map((name) => [name, 0])) as Record<Name, number>;
}

function endingsOf(rows: readonly EndingRow[]): Endings {
  const endings: Endings = { total: 0, byOutcome: zeroFor(outcomeSchema.options), byExitCode: {} };
  for (const { outcome, exitCode, count } of rows) {
    endings.total += Number(count);
    if (outcome !== null) endings.byOutcome[outcome] += Number(count);
    if (outcome !== "exited" || exitCode === null) continue;
    endings.byExitCode[String(exitCode)] = (endings.byExitCode[String(exitCode)] ?? 0) + Number(count);
  }
  return endings;
}

export async function countAll(db: Database, where: Prisma.Sql): Promise<Omit<HistoryTotals, "gaps" | "groups">> {
  const rows = await db.$queryRaw<(EndingRow & { assurance: Assurance; partly: Whole })[]>`
    SELECT assurance, outcome, exitCode, count(*) AS count, sum(partlyWatched) AS partly FROM Execution
    WHERE ${where} GROUP BY 1, 2, 3`;
  const byAssurance = zeroFor(assuranceSchema.options);
  for (const { assurance, count } of rows) byAssurance[assurance] += Number(count);
  return { ...endingsOf(rows), byAssurance, partlyWatched: rows.reduce((sum, row) => sum + Number(row.partly), 0) };
}

/** The largest groups by a label's value. Those that lack the label are a group too. */
export async function countGroups(db: Database, where: Prisma.Sql, label: string): Promise<HistoryTotals["groups"]> {
  const from = sql`Execution LEFT JOIN Label l ON l.name = ${label} AND l.executionSeq = seq WHERE ${where}`;
  const largest = await db.$queryRaw<{ value: string | null }[]>`
    SELECT l.value FROM ${from} GROUP BY 1 ORDER BY count(*) DESC, 1 NULLS LAST LIMIT ${MOST_GROUPS}`;
  const rows = await db.$queryRaw<(EndingRow & { value: string | null })[]>`
    SELECT l.value, outcome, exitCode, count(*) AS count FROM ${from}
      AND (l.value IS NULL OR +l.value IN (${Prisma.join([null, ...largest.map(({ value }) => value)])}))
    GROUP BY 1, 2, 3`;
  return largest.map(({ value }) => ({ value, ...endingsOf(rows.filter((row) => row.value === value)) }));
}
