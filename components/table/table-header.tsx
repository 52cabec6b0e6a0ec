import clsx from "clsx";
import { ArrowDown, ArrowUp, ChevronsUpDown } from "lucide-react";
import type { ReactNode } from "react";
import { Select } from "@/components/controls/field";
import { HIDDEN, ROW_GRID, type Column } from "./column";
import { parseAsSort, type Sorting } from "./sort";

interface TableHeaderProps<Row> {
  columns: readonly Column<Row>[];
  sorting: Sorting | undefined;
  onToggle: (id: string) => void;
}

export function TableHeader<Row>({ columns, sorting, onToggle }: TableHeaderProps<Row>): ReactNode {
  return (
    <div role="row" aria-rowindex={1} className={clsx(ROW_GRID, "min-h-9 text-xs font-medium text-muted")}>
      {columns.map(({ id, header, sortBy, hideBelow, stackBelow }) => {
        const sort = sorting?.sort?.id === id ? sorting.sort : null;
        const narrow = hideBelow ?? stackBelow;
        const Arrow = sort ? (sort.desc ? ArrowDown : ArrowUp) : ChevronsUpDown;
        return (
          <div
            key={id}
            role="columnheader"
            aria-sort={sort ? (sort.desc ? "descending" : "ascending") : undefined}
            className={clsx("min-w-0", narrow && HIDDEN[narrow])}
          >
            {sorting && sortBy ? (
              <button
                type="button"
                onClick={() => onToggle(id)}
                className={clsx("tap flex h-7 items-center gap-1 rounded-sm hover:text-ink", sort && "text-ink")}
              >
                {header}
                <Arrow className={clsx("size-3.5 shrink-0", !sort && "opacity-50")} />
              </button>
            ) : (
              header
            )}
          </div>
        );
      })}
    </div>
  );
}

/** In a narrow window some columns have no header to click. */
export function SortSelect<Row>({ columns, sort, onSort }: Sorting & { columns: readonly Column<Row>[] }): ReactNode {
  return (
    <div className="border-b p-2 lg:hidden">
      <Select
        aria-label="Sort"
        value={sort ? parseAsSort.serialize(sort) : ""}
        onChange={({ target }) => void onSort(parseAsSort.parse(target.value))}
      >
        <option value="">Usual order</option>
        {columns
          .filter(({ sortBy }) => sortBy)
          .flatMap(({ id, header, descending = false }) =>
            [descending, !descending].map((desc) => (
              <option key={id + desc} value={parseAsSort.serialize({ id, desc })}>
                {header}, {desc ? "descending" : "ascending"}
              </option>
            )),
          )}
      </Select>
    </div>
  );
}
