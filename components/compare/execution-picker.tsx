import { keepPreviousData, useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useState, type ReactNode } from "react";
import { LazyInput } from "@/components/controls/lazy-input";
import { ErrorNotice } from "@/components/controls/notice";
import { api } from "@/components/data/api";
import { executionName } from "@/components/format/execution-name";
import { formatTime } from "@/components/format/time";
import type { ExecutionSummary } from "@/lib/contract";

interface ExecutionPickerProps {
  /** The one that is already chosen. Runs of the same code come first. */
  against: ExecutionSummary | null;
  hrefOf: (id: string) => string;
}

export function ExecutionPicker({ against, hrefOf }: ExecutionPickerProps): ReactNode {
  const [search, setSearch] = useState("");
  const { data, error } = useQuery({
    queryKey: ["history", "compare", search],
    queryFn: ({ signal }) => api.listExecutions({ q: search || undefined, limit: 30 }, { signal }),
    placeholderData: keepPreviousData,
    staleTime: 0,
  });
  const sameCode = (other: ExecutionSummary): boolean => !!other.codeSha256 && other.codeSha256 === against?.codeSha256;
  const others = data?.items
    .filter(({ id, startedAt }) => id !== against?.id && startedAt !== null)
    .sort((a, b) => Number(sameCode(b)) - Number(sameCode(a)));
  return (
    <>
      <LazyInput type="search" placeholder="Search the code" value={search} onCommit={setSearch} />
      <ErrorNotice title="History could not be read" error={error} />
      <ul aria-label="Executions" className="-mx-2 max-h-80 overflow-y-auto">
        {others?.length === 0 && (
          <li className="px-2 text-muted">
            {against
              ? "No other execution was found. Run this one again with other limits."
              : "No execution was found. Run the same code twice, with other limits."}
          </li>
        )}
        {others?.map((other) => (
          <li key={other.id}>
            <Link
              href={hrefOf(other.id)}
              prefetch={false}
              className="block rounded-lg px-2 py-1.5 -outline-offset-2 hover:bg-sunken"
            >
              <span className="block truncate font-medium">{other.summary}</span>
              <span className="block truncate text-xs text-muted">
                {formatTime(other.createdAt)} · {executionName(other)} · on {other.engine}
                {sameCode(other) && <span className="text-accent"> · same code</span>}
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </>
  );
}
