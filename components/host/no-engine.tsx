import { ServerOff } from "lucide-react";
import type { ReactNode } from "react";
import { Card } from "@/components/controls/card";
import { EmptyState } from "@/components/controls/empty-state";
import type { EngineView } from "@/lib/contract";
import { UnreachableNotice } from "./unreachable-notice";

export function NoEngine({ engines }: { engines: readonly EngineView[] }): ReactNode {
  return (
    <>
      <Card>
        <EmptyState icon={ServerOff} title="No engine answers">
          Nothing is being watched, and no code can run. Start Docker or Podman: limitproof picks it up without a
          restart.
        </EmptyState>
      </Card>
      {engines.map((engine) => (
        <UnreachableNotice key={engine.name} engine={engine} />
      ))}
    </>
  );
}
