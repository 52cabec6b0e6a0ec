import type { RowData } from "@tanstack/react-table";
import { useWindowVirtualizer, type VirtualItem } from "@tanstack/react-virtual";
import clsx from "clsx";
import { Pause } from "lucide-react";
import { memo, useEffect, useLayoutEffect, useRef, useState, type ReactNode } from "react";
import { gridTracks, HIDDEN, ROW_GRID, STACKED, type Column } from "./column";
import { linesOf } from "./lines";
import { useSortedRows, type Sorting } from "./sort";
import { SortSelect, TableHeader } from "./table-header";
import { useHeldOrder } from "./use-held-order";

/** Keep these the same objects between renders, and a row is drawn again only when it changes. */
interface RowLook<Row> {
  columns: readonly Column<Row>[];
  /** A line across the whole row, under its cells. */
  detail?: (row: Row) => ReactNode;
}

interface DataTableProps<Row> extends RowLook<Row> {
  label: string;
  rows: readonly Row[];
  rowId: (row: Row) => string;
  rowClass?: (row: Row) => string | false;
  /** The usual height of a row in pixels, until it is measured. */
  rowPx?: number;
  sorting?: Sorting;
  groups?: { of: (row: Row) => string; header: (group: string, rows: Row[]) => ReactNode };
  /** Names the filter that gave `rows`. When it changes, the rows follow at once, even under the pointer. */
  view?: string;
  /** Under the pointer, new rows wait instead of going to the end. */
  holdBack?: boolean;
}

const GROUP_PX = 37;
/** Each table's heights when it was last shown, so that Back comes to the same rows. */
const measured = new Map<string, VirtualItem[]>();

function RowCells<Row>({ row, columns, detail }: RowLook<Row> & { row: Row }): ReactNode {
  return (
    <>
      {columns.map(({ id, cell, hideBelow, stackBelow }) => (
        <div
          key={id}
          role="cell"
          className={clsx("min-w-0", hideBelow && HIDDEN[hideBelow], stackBelow && STACKED[stackBelow])}
        >
          {cell(row)}
        </div>
      ))}
      {detail && (
        <div role="cell" className="order-2 col-span-full min-w-0 empty:hidden">
          {detail(row)}
        </div>
      )}
    </>
  );
}
const Cells = memo(RowCells) as typeof RowCells;

/** A list that scrolls with the page. Only the rows in view are drawn, so 2,000 cost what 20 do. */
export function DataTable<Row extends RowData>(props: DataTableProps<Row>): ReactNode {
  const { label, columns, detail, rowClass, rowPx = 57, sorting, groups } = props;
  const { sorted, toggle } = useSortedRows(props.rows, columns, sorting);
  const view = JSON.stringify([props.view, sorting?.sort]);
  const { lines, paused, handlers } = useHeldOrder(linesOf(sorted, props.rowId, groups?.of), view, !!props.holdBack);

  const body = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  useLayoutEffect(() => {
    // Notices come and go above the table.
    const observer = new ResizeObserver(() => setTop((body.current?.getBoundingClientRect().top ?? 0) + scrollY));
    observer.observe(document.body);
    return () => observer.disconnect();
  }, []);
  const virtual = useWindowVirtualizer({
    count: lines.length,
    estimateSize: (index) => ("group" in (lines[index] ?? {}) ? GROUP_PX : rowPx),
    getItemKey: (index) => lines[index]?.key ?? index,
    initialMeasurementsCache: measured.get(label),
    scrollMargin: top,
    overscan: 10,
    useFlushSync: false,
  });
  useEffect(() => () => void measured.set(label, virtual.takeSnapshot()), [label, virtual]);

  return (
    <>
      {sorting && <SortSelect columns={columns} {...sorting} />}
      <div role="table" aria-label={label} aria-rowcount={lines.length + 1} style={gridTracks(columns)}>
        <TableHeader columns={columns} sorting={sorting} onToggle={toggle} />
        <div ref={body} role="rowgroup" className="relative" style={{ height: virtual.getTotalSize() }} {...handlers}>
          {virtual.getVirtualItems().map(({ key, index, start }) => {
            const line = lines[index];
            if (!line) return null;
            return (
              <div
                key={key}
                ref={virtual.measureElement}
                role="row"
                data-index={index}
                aria-rowindex={index + 2}
                inert={line.gone}
                style={{ top: start - top }}
                className={clsx(
                  "absolute inset-x-0 border-t",
                  line.gone && "opacity-40",
                  "row" in line
                    ? [ROW_GRID, "gap-y-2 py-2.5", rowClass?.(line.row) || "hover:bg-page"]
                    : "bg-sunken px-4 py-2",
                )}
              >
                {"row" in line ? (
                  <Cells row={line.row} columns={columns} detail={detail} />
                ) : (
                  <div role="rowheader" aria-colspan={columns.length}>
                    {groups?.header(line.group, line.rows)}
                  </div>
                )}
              </div>
            );
          })}
        </div>
      </div>
      {paused && (
        <p className="pointer-events-none fixed bottom-4 left-1/2 z-20 flex -translate-x-1/2 items-center gap-1.5 rounded-full bg-ink px-3 py-1.5 text-xs font-medium whitespace-nowrap text-card shadow-md">
          <Pause className="size-3.5" /> Rows keep their places until you move off the list
        </p>
      )}
    </>
  );
}
