import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./button";
import { Dialog } from "./dialog";
import { ErrorNotice } from "./notice";

interface ConfirmDialogProps {
  verb: string;
  name: string;
  act: () => Promise<void>;
  onClose: () => void;
  /** What will follow. */
  children: ReactNode;
}

export function ConfirmDialog({ verb, name, act, onClose, children }: ConfirmDialogProps): ReactNode {
  const action = useMutation({ mutationFn: act });
  return (
    <Dialog title={`${verb} ${name}?`} onClose={onClose}>
      <p className="text-muted">{children}</p>
      <ErrorNotice title="That did not work" error={action.error} />
      <div className="flex justify-end gap-2">
        <Button onClick={onClose}>Cancel</Button>
        <Button variant="primary" busy={action.isPending} onClick={() => action.mutate()}>
          {verb}
        </Button>
      </div>
    </Dialog>
  );
}
