import type { ReactNode } from "react";
import { formatTime } from "@/components/format/time";
import { type Evidence } from "@/lib/contract";
import { SOURCE_WORDS } from "@/lib/present/verdict-words";

export function EvidenceList({ evidence }: { evidence: readonly Evidence[] }): ReactNode {
  if (evidence.length === 0) return <p className="text-muted">No evidence was read for this limit.</p>;
  return (
    <ul aria-label="Evidence" className="divide-y rounded-lg border bg-card text-xs">
      {evidence.map((item, index) => (
        <li key={index} className="space-y-1 px-3 py-2">
          <p className="flex flex-wrap gap-x-3 text-muted">
            <span className="font-medium text-ink">
              {SOURCE_WORDS[item.source]}
              {item.inside && ", read from inside"}
            </span>
            <span className="min-w-0 font-mono">{item.path}</span>
            <time dateTime={item.at} className="ml-auto tabular-nums">
              {formatTime(item.at)}
            </time>
          </p>
          {item.missing || item.raw.trim() === "" ? (
            <p className="text-muted italic">{item.missing ? "The file does not exist" : "Empty"}</p>
          ) : (
            <pre className="font-mono whitespace-pre-wrap">{item.raw.trimEnd()}</pre>
          )}
        </li>
      ))}
    </ul>
  );
}
