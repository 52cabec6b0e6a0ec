import { Activity, Gauge, HeartCrack, MemoryStick, PowerOff, RotateCw, Snowflake, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { formatTime } from "@/components/format/time";
import type { Attention, AttentionKind } from "@/lib/contract";
import { ATTENTION_WORDS } from "@/lib/present/service-words";

/** None is a shield, and none is red: those say that a limit does not hold. */
export const ATTENTION_ICONS: Record<AttentionKind, LucideIcon> = {
  down: PowerOff,
  "oom-killed": MemoryStick,
  frozen: Snowflake,
  restarting: RotateCw,
  unhealthy: HeartCrack,
  throttled: Gauge,
  "near-limit": Activity,
};

export function AttentionLine({ attention: { kind, summary, since } }: { attention: Attention }): ReactNode {
  const Icon = ATTENTION_ICONS[kind];
  return (
    <p className="flex gap-1.5">
      <Icon className="mt-0.5 size-4 shrink-0 text-warn" />
      <span className="min-w-0 wrap-anywhere">
        <span className="font-semibold text-warn">{ATTENTION_WORDS[kind]}.</span> {summary}{" "}
        <span className="whitespace-nowrap text-muted tabular-nums">· since {formatTime(since)}</span>
      </span>
    </p>
  );
}
