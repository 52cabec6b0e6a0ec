import Link from "next/link";
import type { ReactNode } from "react";
import { Card } from "@/components/controls/card";
import { Facts } from "@/components/controls/facts";
import { formatInstant } from "@/components/format/time";
import { historyHref } from "@/components/history/search-params";
import { engineFacts } from "@/components/host/engine-facts";
import { workspaceHref } from "@/components/workspaces/search-params";
import { formatBytes, formatDuration, type ExecutionSummary } from "@/lib/contract";

const FOUR_COLUMNS = "p-4 lg:grid-cols-4";

function mono(text: string | null | undefined): ReactNode {
  return text ? <span className="font-mono text-xs">{text}</span> : null;
}

function Labels({ labels }: { labels: string[] }): ReactNode {
  return labels.map((label) => (
    <Link
      key={label}
      href={historyHref({ label })}
      prefetch={false}
      className="link tap flex w-fit items-center text-xs/6"
    >
      {label}
    </Link>
  ));
}

export function DetailsCard({ execution }: { execution: ExecutionSummary }): ReactNode {
  const { id, caller, request, startedAt, finishedAt, exitCode, signal, imageId, codeSha256, containerId } = execution;
  const labels = Object.entries(request.labels).map(([name, value]) => `${name}=${value}`);
  return (
    <Card title="Record">
      <Facts
        className={FOUR_COLUMNS}
        items={{
          Caller: caller ?? "Not started by limitproof",
          Profile: request.profile,
          Started: startedAt && formatInstant(startedAt),
          Finished: finishedAt && formatInstant(finishedAt),
          "Exit code": exitCode === null ? null : `${exitCode}${signal ? ` (${signal})` : ""}`,
          "Time limit": request.timeoutMs === null ? null : formatDuration(request.timeoutMs),
          Runtime: request.runtime,
          Workspace: request.workspace && caller && (
            <Link href={workspaceHref({ name: request.workspace, caller })} prefetch={false} className="link">
              {request.workspace}
            </Link>
          ),
          Execution: mono(id),
          Container: mono(containerId),
          "Image id": mono(imageId),
          "SHA-256 of the code": mono(codeSha256),
          "Variables (values are never kept)": mono(request.env.join(", ")),
          "Files sent": mono(
            request.files.map(({ path, sizeBytes }) => `${path} (${formatBytes(sizeBytes)})`).join(", "),
          ),
          Labels: labels.length > 0 ? <Labels labels={labels} /> : null,
        }}
      />
      {execution.engineFacts && (
        <div className="border-t">
          <h3 className="px-4 pt-4 font-medium">Engine “{execution.engine}” at that time</h3>
          <Facts className={FOUR_COLUMNS} items={engineFacts(execution.engineFacts)} />
        </div>
      )}
    </Card>
  );
}
