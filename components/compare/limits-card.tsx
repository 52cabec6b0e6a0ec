import type { ReactNode } from "react";
import { Card } from "@/components/controls/card";
import { Table } from "@/components/controls/table";
import { StatusBadge } from "@/components/verdicts/status-badge";
import { differingLimits, formatList, LIMITS, verdictOn, type ExecutionSummary, type Verdict } from "@/lib/contract";

function VerdictCell({ verdict }: { verdict: Verdict | undefined }): ReactNode {
  if (!verdict) return <td className="text-muted">Not judged</td>;
  return (
    <td className="sm:w-2/5">
      <div className="flex gap-x-3 max-lg:flex-col lg:items-center">
        <span className="flex shrink-0 lg:w-28">
          <StatusBadge verdict={verdict} />
        </span>
        <span className="min-w-32">{verdict.summary.replace(/^Not set\. /, "")}</span>
      </div>
    </td>
  );
}

/** What each could do, by the kernel's files, for every limit on which they differ. */
export function LimitsCard({ a, b }: { a: ExecutionSummary; b: ExecutionSummary }): ReactNode {
  const differing = differingLimits(a, b);
  const common = a.verdicts.filter(({ limit, status }) => status === "enforced" && !differing.includes(limit));
  return (
    <Card title="What each could do" note="By the kernel's files, where they differ">
      {differing.length === 0 ? (
        <p className="px-4 py-3 text-muted">Both had the same limits, with the same verdicts.</p>
      ) : (
        <Table label="Limits that differ">
          <thead>
            <tr>
              <th>Limit</th>
              <th>A</th>
              <th>B</th>
            </tr>
          </thead>
          <tbody>
            {differing.map((name) => (
              <tr key={name} className="max-lg:align-baseline">
                <th scope="row">{LIMITS[name].title}</th>
                <VerdictCell verdict={verdictOn(a, name)} />
                <VerdictCell verdict={verdictOn(b, name)} />
              </tr>
            ))}
          </tbody>
        </Table>
      )}
      {common.length > 0 && (
        <p className="border-t px-4 py-2.5 text-xs text-muted">
          Enforced alike in both: {formatList(common.map(({ limit }) => LIMITS[limit].title))}.
        </p>
      )}
    </Card>
  );
}
