import { fireEvent, render, screen, within } from "@testing-library/react";
import { useQueryState } from "nuqs";
import { expect, it, vi } from "vitest";
import { reload, show } from "@/components/testing/render";
import type { Column } from "./column";
import { DataTable } from "./data-table";
import { parseAsSort } from "./sort";

type Row = { name: string; cpu: number | null; group?: string };
const COLUMNS: Column<Row>[] = [
  { id: "name", header: "Name", width: "1fr", cell: (row) => row.name, sortBy: (row) => row.name },
  { id: "cpu", header: "CPU", width: "4rem", cell: () => null, sortBy: (row) => row.cpu, descending: true },
];
const ROWS: Row[] = [
  { name: "web-10", cpu: 5, group: "shop" },
  { name: "db", cpu: null, group: "data" },
  { name: "web-9", cpu: 80, group: "shop" },
];
const BY_CPU = { sort: { id: "cpu", desc: true }, onSort: () => {} };
const GROUPS = { of: (row: Row) => row.group!, header: (group: string, rows: Row[]) => `${group} ${rows.length}` };
const table = (rows: Row[], more = {}) => (
  <DataTable label="Rows" columns={COLUMNS} rows={rows} rowId={(row) => row.name} {...more} />
);
const lines = () => [...screen.getByRole("rowgroup").children].map((row) => row.textContent);

function InAddress() {
  const [sort, onSort] = useQueryState("sort", parseAsSort);
  return table(ROWS, { sorting: { sort, onSort } });
}

it("sorts one way, the other and not at all, and a reload keeps the sort", async () => {
  let user = await show(<InAddress />);
  const click = (name: string) => user.click(within(screen.getByRole("table")).getByRole("button", { name }));
  await click("CPU");
  expect(lines()).toEqual(["web-9", "web-10", "db"]);
  await vi.waitFor(() => expect(location.search).toBe("?sort=-cpu"));
  user = await reload(<InAddress />);
  expect(screen.getByRole("columnheader", { name: "CPU" }).getAttribute("aria-sort")).toBe("descending");
  await click("CPU");
  expect(lines()).toEqual(["web-10", "web-9", "db"]);
  await click("CPU");
  expect(lines()).toEqual(["web-10", "db", "web-9"]);
  await click("Name");
  expect(lines()).toEqual(["db", "web-9", "web-10"]);
});

it("puts each group where its first row would be", () => {
  render(table([...ROWS, { name: "cache", cpu: 99, group: "data" }], { sorting: BY_CPU, groups: GROUPS }));
  expect(lines()).toEqual(["data 2", "cache", "db", "shop 2", "web-9", "web-10"]);
});

it("moves no row under the pointer, until it leaves or the filter changes", () => {
  const more = { sorting: BY_CPU, groups: GROUPS };
  const { rerender } = render(table(ROWS, more));
  fireEvent.pointerMove(screen.getByRole("rowgroup"));
  const later = [{ ...ROWS[0]!, cpu: 90 }, ROWS[2]!, { name: "web-11", cpu: 99, group: "shop" }];
  rerender(table(later, more));
  expect(lines()).toEqual(["shop 3", "web-9", "web-10", "data 1", "db", "shop 3", "web-11"]);
  screen.getByText(/Rows keep their places/);
  fireEvent.pointerLeave(screen.getByRole("rowgroup"));
  expect(lines()).toEqual(["shop 3", "web-11", "web-10", "web-9"]);
  fireEvent.pointerMove(screen.getByRole("rowgroup"));
  rerender(table([ROWS[1]!], { ...more, view: "db" }));
  expect(lines()).toEqual(["data 1", "db"]);
});

it("draws a screenful of 2,000 rows", () => {
  render(
    table(
      Array.from({ length: 2000 }, (_, cpu) => ({ name: `box-${cpu}`, cpu })),
      { sorting: BY_CPU },
    ),
  );
  expect(lines()[0]).toBe("box-1999");
  expect(lines().length).toBeLessThan(50);
  expect(screen.getByRole("table").getAttribute("aria-rowcount")).toBe("2001");
});
