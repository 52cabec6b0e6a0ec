/** What a table draws, from top to bottom. `gone` is a line that stays only because the order is held. */
export type Line<Row> = { key: string; gone?: boolean } & ({ row: Row } | { group: string; rows: Row[] });

/** A group stands where its first row would, with all of its rows under its header. */
export function linesOf<Row>(
  rows: readonly Row[],
  rowId: (row: Row) => string,
  groupOf: ((row: Row) => string) | undefined,
): Line<Row>[] {
  const line = (row: Row): Line<Row> => ({ key: `row ${rowId(row)}`, row });
  if (!groupOf) return rows.map(line);
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const group = groupOf(row);
    if (!groups.get(group)?.push(row)) groups.set(group, [row]);
  }
  return [...groups].flatMap(([group, members]) => [
    { key: `group ${group}`, group, rows: members },
    ...members.map(line),
  ]);
}

/**
 * The latest lines in the places that they had. One that has left keeps its place. New rows go to the end, under a
 * second header of their group, or with `holdBack` they wait.
 */
export function inHeldOrder<Row>(held: Line<Row>[], latest: Line<Row>[], holdBack: boolean): Line<Row>[] {
  const byKey = new Map(latest.map((line) => [line.key, line]));
  const lines = held.map((line) => byKey.get(line.key) ?? { ...line, gone: true });
  if (holdBack) return lines;
  const known = new Set(held.map(({ key }) => key));
  let [above, header]: (Line<Row> | undefined)[] = [held.findLast((line) => "group" in line)];
  for (const line of latest) {
    if ("group" in line) header = line;
    else if (!known.has(line.key)) {
      if (header && header.key !== above?.key) lines.push({ ...(above = header), key: `${header.key} again` });
      lines.push(line);
    }
  }
  return lines;
}
