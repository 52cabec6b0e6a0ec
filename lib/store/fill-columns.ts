import type { Database } from "./database";
import { COLUMNS_VERSION, parseDocument } from "./rows";
import { columnsWrite } from "./writes";

const ROWS_A_COMMIT = 500;

/** Gives the rows of earlier releases the columns that history has gained since, from their documents. */
export async function fillColumns(db: Database): Promise<void> {
  for (let after = 0; ;) {
    const rows = await db.$queryRaw<{ seq: number | bigint; json: Uint8Array }[]>`
      SELECT e.seq, d.json FROM Execution e CROSS JOIN Document d ON d.executionId = e.id
      WHERE e.seq > ${after} AND e.columnsVersion < ${COLUMNS_VERSION} ORDER BY e.seq LIMIT ${ROWS_A_COMMIT}`;
    const last = rows.at(-1);
    if (!last) return;
    await db.$transaction(rows.map(({ json }) => db.$executeRaw(columnsWrite(parseDocument(json)))));
    after = Number(last.seq);
  }
}
