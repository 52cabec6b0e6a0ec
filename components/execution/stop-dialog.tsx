import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { Dialog } from "@/components/controls/dialog";
import { ErrorNotice } from "@/components/controls/notice";
import { api } from "@/components/data/api";
import type { ExecutionSummary } from "@/lib/contract";

/** An observed container is somebody else's, so stopping it takes a second press. */
export function StopDialog({ execution, onClose }: { execution: ExecutionSummary; onClose: () => void }): ReactNode {
  const stop = useMutation({ mutationFn: () => api.stopSandbox(execution.sandboxId ?? ""), onSuccess: onClose });
  return (
    <Dialog title={`Stop ${execution.containerName ?? "this container"}?`} onClose={onClose}>
      <p className="text-muted">limitproof did not start this container, and cannot start it again.</p>
      <ErrorNotice title="It was not stopped" error={stop.error} />
      <div className="flex justify-end gap-2">
        <Button onClick={onClose}>Cancel</Button>
        <Button variant="primary" busy={stop.isPending} onClick={() => stop.mutate()}>
          Stop the container
        </Button>
      </div>
    </Dialog>
  );
}
