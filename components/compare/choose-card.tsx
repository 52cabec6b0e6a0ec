import type { ReactNode } from "react";
import { Card } from "@/components/controls/card";
import { executionName } from "@/components/format/execution-name";
import type { ExecutionSummary } from "@/lib/contract";
import { ExecutionPicker } from "./execution-picker";
import { compareHref, type Side } from "./sides";

type ChooseCardProps = Record<Side, ExecutionSummary | null> & { actions: ReactNode };

/** Asks for whichever side the address lacks. */
export function ChooseCard({ a, b, actions }: ChooseCardProps): ReactNode {
  const chosen = a ?? b;
  return (
    <Card
      title={chosen ? "Choose the other execution" : "Choose an execution from history"}
      note={chosen ? `To compare with ${executionName(chosen)}: ${chosen.summary}` : "Then another to compare it with"}
      actions={actions}
    >
      <div className="space-y-3 p-4">
        <ExecutionPicker against={chosen} hrefOf={(id) => compareHref(a ? { a: a.id, b: id } : { a: id, b: b?.id })} />
      </div>
    </Card>
  );
}
