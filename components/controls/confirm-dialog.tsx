import type { ReactNode } from "react";
import { useAction } from "@/components/data/use-action";
import { ActionError } from "./action-error";
import { Button } from "./button";
import { Dialog } from "./dialog";

interface ConfirmDialogProps {
  verb: string;
  name: string;
  act: () => Promise<void> | void;
  onClose: () => void;
  /** What will follow. */
  children: ReactNode;
}

export function ConfirmDialog({ verb, name, act, onClose, children }: ConfirmDialogProps): ReactNode {
  const action = useAction(async () => act());
  return (
    <Dialog title={`${verb} ${name}?`} onClose={onClose}>
      <p className="text-muted">{children}</p>
      <ActionError title="That did not work" action={action} />
      <div className="flex justify-end gap-2">
        {/* Once it has been sent, nothing can call it back. */}
        <Button onClick={onClose}>{action.pending ? "Close" : "Cancel"}</Button>
        <Button variant="primary" busy={action.pending} onClick={() => action.run()}>
          {verb}
        </Button>
      </div>
    </Dialog>
  );
}
