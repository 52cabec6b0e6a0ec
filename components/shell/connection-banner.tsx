import { Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { CONNECTION_KEY, type Connection } from "@/components/data/api";
import { goToSignIn } from "@/components/data/sign-in";
import { useStreamed } from "@/components/data/use-streamed";
import { formatTime } from "@/components/format/time";

export function ConnectionBanner(): ReactNode {
  const connection = useStreamed<Connection>(CONNECTION_KEY);
  if (!connection || connection.state === "ok") return null;
  return (
    <div id="connection" role="alert" className="sticky top-0 z-30 border-b border-warn/25 bg-warn-soft text-warn">
      <div className="mx-auto flex min-h-11 max-w-7xl items-center gap-3 px-4 py-2 font-medium sm:px-6">
        <Unplug className="size-4 shrink-0" />
        {connection.state === "lost" ? (
          <p>Stale: limitproof has not answered since {formatTime(connection.since)}. Reconnecting…</p>
        ) : (
          <>
            <p>You are signed out, so this page no longer updates.</p>
            <Button small onClick={goToSignIn}>
              Reload to sign in
            </Button>
          </>
        )}
      </div>
    </div>
  );
}
