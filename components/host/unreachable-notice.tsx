import { Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { Notice } from "@/components/controls/notice";
import { formatTime } from "@/components/format/time";
import { FixBlock } from "@/components/verdicts/fix-block";
import type { EngineView } from "@/lib/contract";

export function UnreachableNotice({ engine }: { engine: EngineView }): ReactNode {
  return (
    <Notice tone="warn" icon={Unplug} title={`Engine “${engine.name}” does not answer`}>
      <p className="text-xs text-muted">
        <span className="font-mono">{engine.url}</span> · not watched since {formatTime(engine.since)}
      </p>
      <p>{engine.cause?.message}</p>
      <FixBlock fix={engine.fix} />
    </Notice>
  );
}
