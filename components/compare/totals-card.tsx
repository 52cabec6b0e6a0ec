import type { ReactNode } from "react";
import { Card } from "@/components/controls/card";
import { Table } from "@/components/controls/table";
import { formatBytes, formatDuration, type Usage } from "@/lib/contract";
import { SIDE_LOOKS, SIDES, type Side } from "./sides";

const count = (value: number): string => value.toLocaleString("en-US");

const TOTALS: [field: Exclude<keyof Usage, "partial">, title: string, format: (value: number) => string][] = [
  ["wallMs", "Ran for", formatDuration],
  ["cpuMs", "CPU time", formatDuration],
  ["throttledMs", "Throttled, over all CPUs", formatDuration],
  ["peakMemoryBytes", "Peak memory", formatBytes],
  ["oomKills", "Killed for memory", count],
  ["peakPids", "Peak processes", count],
  ["forksRefused", "Forks refused", count],
];

export function TotalsCard(usages: Record<Side, Usage>): ReactNode {
  return (
    <Card title="Totals">
      <Table label="Totals">
        <thead>
          <tr>
            <th>Side</th>
            {TOTALS.map(([field, title]) => (
              <th key={field}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody className="whitespace-nowrap tabular-nums">
          {SIDES.map((side) => (
            <tr key={side}>
              <th scope="row">
                {SIDE_LOOKS[side].name}
                {usages[side].partial && <span className="font-normal text-muted"> (as last read)</span>}
              </th>
              {TOTALS.map(([field, , format]) => {
                const value = usages[side][field];
                return <td key={field}>{value === null ? "–" : format(value)}</td>;
              })}
            </tr>
          ))}
        </tbody>
      </Table>
    </Card>
  );
}
