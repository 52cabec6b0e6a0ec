import { Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { CONNECTION_KEY, type Connection } from "@/components/data/api";
import { goToSignIn } from "@/components/data/sign-in";
import { useStreamed } from "@/components/data/use-streamed";
import { formatTime } from "@/components/format/time";
import { Banner } from "./banner";

export function ConnectionBanner(): ReactNode {
  const connection = useStreamed<Connection>(CONNECTION_KEY);
  if (!connection || connection.state === "ok") return null;
  return (
    <Banner id="connection" icon={Unplug} className="sticky top-0 z-30 font-medium">
      {connection.state === "lost" ? (
        <p>Stale: limitproof has not answered since {formatTime(connection.since)}. Reconnecting…</p>
      ) : (
        <>
          <p>
            You are signed out, so this page no longer updates. Your token was revoked or given a new secret, or the
            sign-in ended.
          </p>
          <Button small onClick={goToSignIn}>
            Sign in
          </Button>
        </>
      )}
    </Banner>
  );
}
