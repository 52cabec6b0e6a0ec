import { Power } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { ConfirmDialog } from "@/components/controls/confirm-dialog";
import { api, queryClient } from "@/components/data/api";
import type { Repl } from "@/lib/contract";

export function EndReplButton({ repl: { name, caller }, onEnded }: { repl: Repl; onEnded?: () => void }): ReactNode {
  const [asking, setAsking] = useState(false);
  const end = async (): Promise<void> => {
    await api.deleteRepl(name, { caller });
    setAsking(false);
    onEnded?.();
    await queryClient.invalidateQueries({ queryKey: ["repls"] });
  };
  return (
    <>
      <Button small icon={Power} aria-label={`End ${name}`} onClick={() => setAsking(true)}>
        End
      </Button>
      {asking && (
        <ConfirmDialog verb="End" name={name} act={end} onClose={() => setAsking(false)}>
          Its variables are dropped, and a step that is running is killed. Its steps stay in History.
        </ConfirmDialog>
      )}
    </>
  );
}
