import type { Database } from "./database";
import { indexOutputWrites } from "./output-search";
import { COLUMNS_VERSION, parseDocument } from "./rows";
import { columnsWrite, commandWrites } from "./writes";

const ROWS_A_COMMIT = 500;

/** Gives the rows of earlier releases the columns and the searches that history has gained since. */
export async function fillColumns(db: Database): Promise<void> {
  for (let after = 0; ;) {
    const rows = await db.$queryRaw<{ seq: number | bigint; json: Uint8Array }[]>`
      SELECT e.seq, d.json FROM Execution e CROSS JOIN Document d ON d.executionId = e.id
      WHERE e.seq > ${after} AND e.columnsVersion < ${COLUMNS_VERSION} ORDER BY e.seq LIMIT ${ROWS_A_COMMIT}`;
    const last = rows.at(-1);
    if (!last) return;
    const executions = rows.map(({ json }) => parseDocument(json));
    const writes = [
      ...executions.flatMap((execution) => [columnsWrite(execution), ...commandWrites(execution)]),
      ...indexOutputWrites(executions.filter(({ state }) => state === "finished").map(({ id }) => id)),
    ];
    await db.$transaction(writes.map((write) => db.$executeRaw(write)));
    after = Number(last.seq);
  }
}
