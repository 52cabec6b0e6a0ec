import type { ReactNode } from "react";
import { Card } from "@/components/controls/card";
import type { ExecutionEvent } from "@/lib/contract";
import { ResultView } from "./result-view";

/** A step's values, figures and tables, each from the moment at which it was given. */
export function ResultsCard({
  events,
  untilMs = Infinity,
}: {
  events: readonly ExecutionEvent[];
  untilMs?: number;
}): ReactNode {
  const results = events.filter((event) => event.type === "result");
  if (results.length === 0) return null;
  return (
    <Card title="Results" note="Values, figures and tables">
      <div className="space-y-4 p-4">
        {results.map(({ seq, offsetMs, data }) => (
          // It keeps its room, so that playing does not move the page.
          <div key={seq} className={offsetMs > untilMs ? "invisible" : undefined}>
            <ResultView bundle={data.bundle} />
          </div>
        ))}
      </div>
    </Card>
  );
}
