import { keepPreviousData, useQuery } from "@tanstack/react-query";
import Anser from "anser";
import clsx from "clsx";
import { ArrowDownToLine } from "lucide-react";
import { useLayoutEffect, useRef, useState, type ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { Card } from "@/components/controls/card";
import { LazyInput } from "@/components/controls/lazy-input";
import { api } from "@/components/data/api";
import { useCan } from "@/components/data/session";
import { formatTime } from "@/components/format/time";
import type { ServiceLog, ServiceQuery } from "@/lib/contract";

const FOLLOW_EVERY_MS = 2000;
const LINES = { first: 300, most: 2000 };
/** A reader who is this close to the end is following it. */
const AT_THE_END_PX = 24;

interface LogCardProps {
  service: ServiceQuery;
  /** Null follows the log's end, however long ago that was written. */
  period: { from?: string; to: string } | null;
  search: string;
  onSearch: (text: string) => void;
}

function Lines({ items }: Pick<ServiceLog, "items">): ReactNode {
  const several = items.some(({ containerName }) => containerName !== items[0]?.containerName);
  return items.map(({ at, containerName, stream, text }, index) => (
    <p
      key={index}
      className={clsx(
        "flex gap-2 border-l-2 pr-3 pl-2.5",
        stream === "stderr" ? "border-throttled" : "border-transparent",
      )}
    >
      <time dateTime={at} className="shrink-0 text-muted select-none">
        {formatTime(at).replace(/ \d{4},/, "")}
      </time>
      <span className="min-w-0 wrap-anywhere whitespace-pre-wrap">
        {several && <span className="text-muted">{containerName} </span>}
        <bdi>{Anser.ansiToText(text)}</bdi>
      </span>
    </p>
  ));
}

function LiveLog({ service, period, search, onSearch }: LogCardProps): ReactNode {
  const [lines, setLines] = useState(LINES.first);
  const [following, setFollowing] = useState(true);
  const query = { ...service, ...period, q: search || undefined, lines };
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["service-log", query],
    queryFn: ({ signal }) => api.getServiceLog(query, { signal }),
    placeholderData: keepPreviousData,
    // New lines push old ones out at the top, so the log stands still for a reader who has scrolled back.
    refetchInterval: period === null && following && FOLLOW_EVERY_MS,
    refetchOnWindowFocus: following,
    staleTime: 0,
  });
  const pane = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (following && pane.current) pane.current.scrollTop = pane.current.scrollHeight;
  }, [data, following]);

  const problems = error ? [error.message] : (data?.problems ?? []);
  const nothing = search
    ? "No line holds that text."
    : period
      ? "It logged nothing in this period."
      : "It has logged nothing.";
  const actions = (
    <LazyInput type="search" placeholder="Search the log" className="w-44" value={search} onCommit={onSearch} />
  );
  return (
    <Card
      title="Log"
      note={period ? "to the end of the period" : following ? "following" : "held while you read"}
      actions={actions}
      className="relative"
    >
      {problems.map((problem) => (
        <p key={problem} role="status" className="border-b bg-warn-soft px-4 py-2 text-xs wrap-anywhere">
          {problem}
        </p>
      ))}
      <div
        ref={pane}
        role="log"
        aria-label="Lines of the log"
        aria-live="off"
        aria-busy={isPlaceholderData}
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) =>
          setFollowing(scrollHeight - scrollTop - clientHeight < AT_THE_END_PX)
        }
        className={clsx(
          "max-h-80 overflow-y-auto py-2 font-mono text-xs/5 -outline-offset-2 lg:max-h-[32rem]",
          isPlaceholderData && "opacity-50",
        )}
      >
        {data && data.items.length >= lines && lines < LINES.most && (
          <p className="pb-2 text-center font-sans">
            <Button small onClick={() => setLines(LINES.most)}>
              Show earlier lines
            </Button>
          </p>
        )}
        {data && <Lines items={data.items} />}
        {problems.length === 0 && !data?.items.length && (
          <p className="px-4 py-6 text-center font-sans text-sm text-muted">{data ? nothing : "Reading…"}</p>
        )}
      </div>
      {!following && period === null && (
        <div className="absolute right-5 bottom-3">
          <Button small icon={ArrowDownToLine} onClick={() => setFollowing(true)}>
            Follow
          </Button>
        </div>
      )}
    </Card>
  );
}

export function LogCard(props: LogCardProps): ReactNode {
  if (useCan("admin")) return <LiveLog {...props} />;
  return (
    <Card title="Log">
      <p className="p-4 text-muted">
        A log can hold secrets, so only an admin may read it. Sign in as one to see it here.
      </p>
    </Card>
  );
}
