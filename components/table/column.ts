import type { CSSProperties, ReactNode } from "react";

/** All that a table knows of one column. */
export interface Column<Row> {
  /** Also its name in the address, when the table is sorted by it. */
  id: string;
  header: string;
  cell: (row: Row) => ReactNode;
  /** A CSS grid track, such as "8rem" or "minmax(0,1fr)". Each row is a grid of its own, so `auto` would not line up. */
  width: string;
  /** Makes it sortable. Rows with no value come last. */
  sortBy?: (row: Row) => string | number | null | undefined;
  /** The first click puts the largest first. */
  descending?: boolean;
  /** In a narrower window the column is left out. */
  hideBelow?: Breakpoint;
  /** In a narrower window each cell takes a line of its own, under the others. */
  stackBelow?: Breakpoint;
}

const BREAKPOINTS = ["base", "md", "lg"] as const;
type Breakpoint = Exclude<(typeof BREAKPOINTS)[number], "base">;

export const HIDDEN: Record<Breakpoint, string> = { md: "max-md:hidden", lg: "max-lg:hidden" };
export const STACKED: Record<Breakpoint, string> = {
  md: "max-md:order-1 max-md:col-span-full",
  lg: "max-lg:order-1 max-lg:col-span-full",
};
export const ROW_GRID =
  "grid grid-cols-(--columns-base) items-center gap-x-4 px-4 md:grid-cols-(--columns-md) lg:grid-cols-(--columns-lg) lg:gap-x-6";

/** The tracks of `ROW_GRID` at each width. */
export function gridTracks<Row>(columns: readonly Column<Row>[]): CSSProperties {
  return Object.fromEntries(
    BREAKPOINTS.map((name, rank) => [
      `--columns-${name}`,
      columns
        .filter(({ hideBelow, stackBelow }) => BREAKPOINTS.indexOf(hideBelow ?? stackBelow ?? "base") <= rank)
        .map(({ width }) => width)
        .join(" "),
    ]),
  );
}
