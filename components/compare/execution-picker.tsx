import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useState, type ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { LazyInput } from "@/components/controls/lazy-input";
import { ErrorNotice } from "@/components/controls/notice";
import { api } from "@/components/data/api";
import { executionName } from "@/components/format/execution-name";
import { formatTime } from "@/components/format/time";
import { assuranceSchema, type ExecutionSummary } from "@/lib/contract";

/** One that never started has nothing to compare. */
const RAN = assuranceSchema.exclude(["not-run", "pending"]).options;

interface ExecutionPickerProps {
  /** The one that is already chosen. Runs of the same code come first. */
  against: ExecutionSummary | null;
  hrefOf: (id: string) => string;
}

export function ExecutionPicker({ against, hrefOf }: ExecutionPickerProps): ReactNode {
  const [search, setSearch] = useState("");
  const { data, error, hasNextPage, isFetchingNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey: ["picker", search],
    queryFn: ({ pageParam: cursor, signal }) =>
      api.listExecutions({ q: search || undefined, searchIn: "all", assurance: RAN, limit: 30, cursor }, { signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const sameCode = (other: ExecutionSummary): boolean => !!other.codeSha256 && other.codeSha256 === against?.codeSha256;
  const others = data?.pages.flatMap(({ items }) =>
    items.filter(({ id }) => id !== against?.id).sort((a, b) => Number(sameCode(b)) - Number(sameCode(a))),
  );
  return (
    <>
      <LazyInput type="search" placeholder="Search code and output" value={search} onCommit={setSearch} />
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
        {hasNextPage && (
          <li className="p-2">
            <Button small busy={isFetchingNextPage} onClick={() => void fetchNextPage()}>
              Show older
            </Button>
          </li>
        )}
      </ul>
    </>
  );
}
