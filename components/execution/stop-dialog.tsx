import type { ReactNode } from "react";
import { ConfirmDialog } from "@/components/controls/confirm-dialog";
import { api } from "@/components/data/api";
import type { ExecutionSummary } from "@/lib/contract";

/** An observed container is somebody else's, so stopping it takes a second press. */
export function StopDialog({ execution, onClose }: { execution: ExecutionSummary; onClose: () => void }): ReactNode {
  const stop = (): Promise<void> => api.stopSandbox(execution.sandboxId ?? "").then(onClose);
  return (
    <ConfirmDialog verb="Stop" name={execution.containerName ?? "this container"} act={stop} onClose={onClose}>
      limitproof did not start this container, and cannot start it again.
    </ConfirmDialog>
  );
}
