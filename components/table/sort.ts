import {
  createSortedRowModel,
  rowSortingFeature,
  tableFeatures,
  useTable,
  type ColumnDef,
  type RowData,
} from "@tanstack/react-table";
import { createParser } from "nuqs";
import { useMemo } from "react";
import type { Column } from "./column";

export interface Sort {
  id: string;
  desc: boolean;
}

/** A sort in the address: `name`, or `-cpu` for the largest first. */
export const parseAsSort = createParser<Sort>({
  parse: (text) => (text ? { id: text.replace(/^-/, ""), desc: text.startsWith("-") } : null),
  serialize: ({ id, desc }) => (desc ? `-${id}` : id),
  eq: (a, b) => a.id === b.id && a.desc === b.desc,
});

export interface Sorting {
  /** Null keeps the rows in the order given, as ties are too. */
  sort: Sort | null;
  onSort: (sort: Sort | null) => unknown;
}

const features = tableFeatures({ rowSortingFeature, sortedRowModel: createSortedRowModel() });
const NATURAL = new Intl.Collator("en", { numeric: true });

function compare(a: unknown, b: unknown): number {
  if (typeof a === "number" && typeof b === "number") return Number(a > b) - Number(a < b);
  return NATURAL.compare(String(a), String(b));
}

/** The rows in order, and what a click on a header does: one way, then the other, then no sort. */
export function useSortedRows<Row extends RowData>(
  rows: readonly Row[],
  columns: readonly Column<Row>[],
  sorting: Sorting | undefined,
): { sorted: Row[]; toggle: (id: string) => void } {
  const definitions = useMemo(
    () =>
      columns.map(({ id, sortBy, descending = false }): ColumnDef<typeof features, Row> => ({
        id,
        accessorFn: (row) => sortBy?.(row) ?? undefined,
        enableSorting: !!sortBy,
        sortDescFirst: descending,
        sortUndefined: "last",
        sortFn: (a, b) => compare(a.getValue(id), b.getValue(id)),
      })),
    [columns],
  );
  const sort = sorting?.sort;
  const state = useMemo(() => (sort && columns.some(({ id }) => id === sort.id) ? [sort] : []), [sort, columns]);
  const table = useTable({
    features,
    columns: definitions,
    data: rows,
    state: { sorting: state },
    onSortingChange: (next) => void sorting?.onSort((typeof next === "function" ? next(state) : next)[0] ?? null),
  });
  const model = table.getRowModel();
  const sorted = useMemo(() => model.rows.map(({ original }) => original), [model]);
  return { sorted, toggle: (id) => table.getColumn(id)?.toggleSorting() };
}
