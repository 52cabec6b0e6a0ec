import clsx from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { Card } from "@/components/controls/card";
import { executionHref } from "@/components/format/execution-name";
import { formatTime } from "@/components/format/time";
import type { ServiceSamples } from "@/lib/contract";

export function ExecutionsCard({ executions }: Pick<ServiceSamples, "executions">): ReactNode {
  return (
    <Card title="Executions" note="in this period, newest first">
      {executions.length === 0 && <p className="p-4 text-muted">None ran in this period. Choose a longer one.</p>}
      <ul className="max-h-96 divide-y overflow-y-auto">
        {executions.map(({ id, containerName, startedAt, summary, crashed }) => (
          <li key={id}>
            <Link
              href={executionHref(id)}
              prefetch={false}
              className="tap block px-4 py-2 -outline-offset-2 hover:bg-page"
            >
              <span className={clsx("block wrap-anywhere", crashed && "font-medium text-warn")}>{summary}</span>
              <span className="block text-xs wrap-anywhere text-muted tabular-nums">
                {containerName}, started {formatTime(startedAt)}
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </Card>
  );
}
