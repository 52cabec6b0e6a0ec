import { Film, ServerOff } from "lucide-react";
import type { ReactNode } from "react";
import { RECORDED_HREF } from "@/components/compare/sides";
import { ButtonLink } from "@/components/controls/button";
import { Card } from "@/components/controls/card";
import { EmptyState } from "@/components/controls/empty-state";
import { type EngineView } from "@/lib/contract";
import { setAsideAbsent } from "@/lib/present/describe-engine";
import { UnreachableNotice } from "./unreachable-notice";

export function NoEngine({ engines }: { engines: readonly EngineView[] }): ReactNode {
  const { told, alsoTried } = setAsideAbsent(engines);
  return (
    <>
      <Card>
        <EmptyState
          icon={ServerOff}
          title="No engine answers"
          action={
            <ButtonLink href={RECORDED_HREF} icon={Film}>
              See a recording
            </ButtonLink>
          }
        >
          Nothing is being watched, and no code can run. Start Docker or Podman: limitproof picks it up without a
          restart.
        </EmptyState>
      </Card>
      {told.map((engine) => (
        <UnreachableNotice key={engine.name} engine={engine} />
      ))}
      {alsoTried && <p className="px-1 text-xs text-muted">{alsoTried}</p>}
    </>
  );
}
