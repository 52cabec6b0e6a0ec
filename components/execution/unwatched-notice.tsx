import { Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { Notice } from "@/components/controls/notice";
import { useEngines } from "@/components/data/live";
import { formatTime } from "@/components/format/time";

/** A run stays open while its engine is away, and its last readings must not pass for live ones. */
export function UnwatchedNotice({ engine }: { engine: string }): ReactNode {
  const down = useEngines()?.find(({ name, reachable }) => name === engine && !reachable);
  if (!down) return null;
  return (
    <Notice
      tone="warn"
      role="alert"
      icon={Unplug}
      title={`Stale: engine “${engine}” has not answered since ${formatTime(down.since)}`}
    >
      <p>This page shows what was last seen. Whether it still runs, and whether its limits still hold, is not known.</p>
    </Notice>
  );
}
