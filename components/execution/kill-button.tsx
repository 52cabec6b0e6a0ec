import { Square } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/controls/button";
import type { Action } from "@/components/data/use-action";

export function KillButton({ action, small }: { action: Action; small?: boolean }): ReactNode {
  return (
    <Button small={small} icon={Square} busy={action.pending} onClick={() => action.run()}>
      Kill
    </Button>
  );
}
