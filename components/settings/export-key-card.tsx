import type { ReactNode } from "react";
import { Card } from "@/components/controls/card";
import { CommandBlock } from "@/components/controls/command-block";
import { useSession } from "@/components/data/session";

export function ExportKeyCard(): ReactNode {
  const { exportKey } = useSession();
  return (
    <Card title="Export key" note="This server signs its JSON Lines exports">
      <div className="space-y-3 p-4">
        <p className="text-muted">
          With this command, a reviewer checks that an export is this server&apos;s, whole and unchanged.
        </p>
        <CommandBlock commands={[`limitproof verify --key=${exportKey} history.jsonl`]} />
      </div>
    </Card>
  );
}
