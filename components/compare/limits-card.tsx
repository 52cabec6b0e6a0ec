import type { ReactNode } from "react";
import { Card } from "@/components/controls/card";
import { Table } from "@/components/controls/table";
import { StatusBadge } from "@/components/verdicts/status-badge";
import { formatBytes, formatDuration, formatList, LIMITS, type ExecutionSummary, type Verdict } from "@/lib/contract";
import { differingLimits, verdictOn } from "@/lib/present/comparison";

/** On a phone the limit's name goes above its two verdicts, so that both fit. */
const ROW = "max-sm:grid max-sm:grid-cols-2 max-sm:*:px-4";

/** The limits that limitproof keeps itself, and that so have no verdict. */
const OWN_LIMITS: Record<string, (request: ExecutionSummary["request"]) => string> = {
  Time: ({ timeoutMs }) =>
    timeoutMs === null ? "No time limit." : `limitproof stops it after ${formatDuration(timeoutMs)}.`,
  Output: ({ maxOutputBytes }) =>
    maxOutputBytes === null ? "No output limit." : `Up to ${formatBytes(maxOutputBytes)}.`,
};

function VerdictCell({ verdict }: { verdict: Verdict | undefined }): ReactNode {
  if (!verdict) return <td className="text-muted">Not judged</td>;
  return (
    <td className="sm:w-2/5">
      <div className="flex gap-x-3 max-lg:flex-col lg:items-center">
        <span className="flex shrink-0 lg:w-28">
          <StatusBadge verdict={verdict} />
        </span>
        <span>{verdict.summary.replace(/^Not set\. /, "")}</span>
      </div>
    </td>
  );
}

/** What each could do, by the kernel's files, for every limit on which they differ. */
export function LimitsCard({ a, b }: { a: ExecutionSummary; b: ExecutionSummary }): ReactNode {
  const differing = differingLimits(a, b);
  const own = Object.entries(OWN_LIMITS).filter(([, say]) => say(a.request) !== say(b.request));
  const common = a.verdicts.filter(({ limit, status }) => status === "enforced" && !differing.includes(limit));
  return (
    <Card title="What each could do" note="Where they differ">
      {differing.length + own.length === 0 ? (
        <p className="px-4 py-3 text-muted">Both had the same limits, with the same verdicts.</p>
      ) : (
        <Table label="Limits that differ">
          <thead>
            <tr className={ROW}>
              <th className="max-sm:sr-only">Limit</th>
              <th>A</th>
              <th>B</th>
            </tr>
          </thead>
          <tbody>
            {differing.map((name) => (
              <tr key={name} className={`${ROW} max-lg:align-baseline`}>
                <th scope="row" className="col-span-2 max-sm:pb-0 max-sm:font-semibold">
                  {LIMITS[name].title}
                </th>
                <VerdictCell verdict={verdictOn(a, name)} />
                <VerdictCell verdict={verdictOn(b, name)} />
              </tr>
            ))}
            {own.map(([title, say]) => (
              <tr key={title} className={ROW}>
                <th scope="row" className="col-span-2 max-sm:pb-0 max-sm:font-semibold">
                  {title}
                </th>
                <td>{say(a.request)}</td>
                <td>{say(b.request)}</td>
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
