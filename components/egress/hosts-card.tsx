import clsx from "clsx";
import { Ban, Check, TriangleAlert } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Badge } from "@/components/controls/badge";
import { Card } from "@/components/controls/card";
import { formatOffset } from "@/components/format/time";
import { historyHref } from "@/components/history/search-params";
import {
  formatBytes,
  INVALID_HOST,
  plural,
  type EgressContact,
  type EgressEntry,
  type ExecutionEvent,
  type ExecutionSummary,
} from "@/lib/contract";
import { describeResult, formatCalled } from "@/lib/present/egress";

interface HostsCardProps {
  execution: ExecutionSummary;
  events: readonly ExecutionEvent[];
  playhead: { ms: number; endMs: number; seek: (ms: number) => void };
}

const keyOf = ({ host, port, reason }: EgressContact): string => `${host} ${port} ${reason}`;

/** A refusal is the list at work, so it never has the colour of a limit that failed. */
function Result({ entry: { allowed, failure } }: { entry: EgressEntry }): ReactNode {
  const badge = !allowed
    ? ({ tone: "info", icon: Ban, children: "Refused" } as const)
    : ({ tone: failure ? "warn" : "good", icon: failure ? TriangleAlert : Check, children: "Allowed" } as const);
  return <Badge quiet {...badge} />;
}

function Figures({ entry: { allowed, requests, bytesOut, bytesIn } }: { entry: EgressEntry }): ReactNode {
  return (
    <span className="flex flex-wrap gap-x-3 text-xs whitespace-nowrap text-muted tabular-nums max-md:col-span-2 max-md:col-start-2 md:text-right">
      <span className="md:w-24">{plural(requests, "request")}</span>
      <span className="md:w-24">{allowed && `${formatBytes(bytesOut)} sent`}</span>
      <span className="md:w-32">{allowed && `${formatBytes(bytesIn)} received`}</span>
    </span>
  );
}

/** Who an execution called through its allow-list. A host is dimmed until the playhead reaches its first contact. */
export function HostsCard({ execution, events, playhead }: HostsCardProps): ReactNode {
  const { egress, state, startedAt, request } = execution;
  const { network } = request.limits;
  if (network?.mode !== "allow" || startedAt === null) return null;
  const firstMs = new Map(
    events.flatMap(({ type, data, offsetMs }) => (type === "egress" ? [[keyOf(data), offsetMs]] : [])),
  );
  return (
    <Card title="Hosts" note="Called through limitproof's proxy, the sandbox's only way out">
      {egress.length === 0 ? (
        <p className="px-4 py-3 text-muted">
          {state === "finished" ? "It called no host." : "It has called no host yet."} A program that ignores{" "}
          <code>HTTPS_PROXY</code> reaches nothing, and is not listed here.
        </p>
      ) : (
        <ul className="max-h-80 divide-y overflow-y-auto">
          {egress.map((entry) => {
            const [name, ms = 0, result] = [formatCalled(entry), firstMs.get(keyOf(entry)), describeResult(entry)];
            const style = clsx("font-mono text-xs", ms > playhead.ms && "text-muted");
            return (
              <li
                key={keyOf(entry)}
                className="grid grid-cols-[3.5rem_1fr_auto] items-center gap-x-3 px-4 py-2 md:grid-cols-[3.5rem_1fr_5rem_auto]"
              >
                <button
                  type="button"
                  aria-label={`Go to the first contact with ${name}`}
                  onClick={() => playhead.seek(ms)}
                  className="min-h-6 text-right font-mono text-xs text-muted hover:underline"
                >
                  {formatOffset(ms, playhead.endMs)}
                </button>
                <span className="min-w-0 wrap-anywhere">
                  {entry.host === INVALID_HOST ? (
                    <span className={style}>{name}</span>
                  ) : (
                    <Link
                      href={historyHref({ called: entry.host })}
                      title="Every execution that called this host"
                      className={clsx(style, "hover:underline")}
                    >
                      {name}
                    </Link>
                  )}
                  {result && <span className="block text-xs text-muted">{result}</span>}
                </span>
                <Result entry={entry} />
                <Figures entry={entry} />
              </li>
            );
          })}
        </ul>
      )}
      <p className="max-h-24 overflow-y-auto border-t px-4 py-2.5 text-xs wrap-anywhere text-muted" tabIndex={0}>
        Allow-list: <span className="font-mono">{network.hosts.join(", ")}</span>
      </p>
    </Card>
  );
}
