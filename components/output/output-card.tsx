import { Download } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { Card } from "@/components/controls/card";
import { Segmented } from "@/components/controls/segmented";
import type { ReplayData } from "@/components/data/use-replay";
import { formatBytes, type Execution } from "@/lib/contract";
import { toBlocks } from "./blocks";
import { downloadOutput } from "./download-output";
import { OutputText } from "./output-text";

const STREAMS = { both: "Both", stdout: "stdout", stderr: "stderr" };

interface OutputCardProps {
  replay: ReplayData;
  title?: string;
  height: number;
  /** Output after this offset is held back. */
  untilMs?: number;
  onShowAll?: () => void;
}

function whyEmpty({ kind, state, request }: Execution): string {
  if (kind === "observed" && request.maxOutputBytes === null) {
    return "An observed container's output is kept only where a keepOutput rule in the configuration matches it.";
  }
  return state === "finished" ? "Nothing was printed." : "Nothing has been printed yet.";
}

export function OutputCard({
  replay: { execution, events },
  title = "Output",
  height,
  untilMs = Infinity,
  onShowAll,
}: OutputCardProps): ReactNode {
  const [stream, setStream] = useState<keyof typeof STREAMS>("both");
  const outputs = useMemo(
    () =>
      events
        .filter((event) => event.type === "output")
        .filter(({ data }) => stream === "both" || data.stream === stream),
    [events, stream],
  );
  const chunks = useMemo(() => outputs.map(({ data }) => data), [outputs]);
  const count = outputs.findLastIndex(({ offsetMs }) => offsetMs <= untilMs) + 1;
  const blocks = useMemo(() => toBlocks(chunks.slice(0, count)), [chunks, count]);
  const most = formatBytes(execution.request.maxOutputBytes ?? 0);
  const notes = [
    execution.truncated && (execution.kind === "observed" ? `Only the last ${most} is kept.` : `Cut off at ${most}.`),
    chunks.some(({ base64 }) => base64) && "Some bytes are not text; the download has them exactly.",
  ];
  const actions = (
    <>
      <Segmented small label="Stream" options={STREAMS} value={stream} onChange={setStream} />
      <Button
        small
        variant="ghost"
        icon={Download}
        aria-label="Download the output"
        disabled={chunks.length === 0}
        onClick={() => downloadOutput(chunks, `${execution.id}-${stream === "both" ? "output" : stream}.txt`)}
      />
    </>
  );
  return (
    <Card title={title} actions={actions}>
      <div className="flex flex-col" style={{ height }}>
        <div className="min-h-0 flex-1">
          {chunks.length > 0 ? (
            <OutputText key={stream} blocks={blocks} />
          ) : (
            <p className="px-4 py-3 text-muted">{stream === "both" ? whyEmpty(execution) : `Nothing on ${stream}.`}</p>
          )}
        </div>
        {(count < chunks.length || notes.some(Boolean)) && (
          <p className="border-t px-4 py-2 text-xs text-muted">
            {count < chunks.length ? (
              <>
                More is printed after this moment.{" "}
                <button type="button" className="link" onClick={onShowAll}>
                  Go to the end
                </button>
              </>
            ) : (
              notes.filter(Boolean).join(" ")
            )}
          </p>
        )}
      </div>
    </Card>
  );
}
