import type { ReactNode } from "react";
import { ExecutionPicker } from "@/components/compare/execution-picker";
import { compareHref } from "@/components/compare/sides";
import { Dialog } from "@/components/controls/dialog";
import type { ExecutionSummary } from "@/lib/contract";

export function CompareDialog({ execution, onClose }: { execution: ExecutionSummary; onClose: () => void }): ReactNode {
  return (
    <Dialog title="Compare with…" onClose={onClose}>
      <ExecutionPicker against={execution} hrefOf={(b) => compareHref({ a: execution.id, b })} />
    </Dialog>
  );
}
