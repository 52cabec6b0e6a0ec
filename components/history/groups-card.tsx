import type { ReactNode } from "react";
import { Card } from "@/components/controls/card";
import { Table } from "@/components/controls/table";
import { plural, type HistoryTotals } from "@/lib/contract";
import { countEndings } from "@/lib/present/endings";
import { CountList } from "./count-list";
import { FilterButton } from "./filter-button";

/** The totals for each value of a label. */
export function GroupsCard({
  name,
  totals: { total, groups = [] },
}: {
  name: string;
  totals: HistoryTotals;
}): ReactNode {
  if (groups.length === 0) return null;
  const rest = groups.reduce((left, group) => left - group.total, total);
  return (
    <Card className="max-h-96 overflow-y-auto!">
      <Table label={`Totals by ${name}`}>
        <thead>
          <tr>
            <th className="sm:w-64">{name}</th>
            <th className="text-right sm:w-24">Executions</th>
            <th>How they ended</th>
          </tr>
        </thead>
        <tbody className="tabular-nums">
          {groups.map(({ value, ...endings }) => {
            const within = { label: `${name}=${value}` };
            // No filter asks for the lack of a label.
            const counts = countEndings(endings).map((count) => (value === null ? { ...count, filter: null } : count));
            return (
              <tr key={JSON.stringify(value)}>
                <th scope="row" className="max-w-32 sm:max-w-64">
                  {value === null ? (
                    <span className="font-normal text-muted">Without this label</span>
                  ) : (
                    <FilterButton filter={within}>{value || "(empty)"}</FilterButton>
                  )}
                </th>
                <td className="text-right">{endings.total.toLocaleString("en-US")}</td>
                <td>
                  <CountList counts={counts} within={within} />
                </td>
              </tr>
            );
          })}
        </tbody>
      </Table>
      {rest > 0 && (
        <p className="border-t px-4 py-2.5 text-xs text-muted">
          Smaller groups hold another {plural(rest, "execution")}.
        </p>
      )}
    </Card>
  );
}
