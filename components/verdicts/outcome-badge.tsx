import {
  Activity,
  Ban,
  Check,
  CircleAlert,
  CircleHelp,
  Clock,
  Hand,
  ShieldAlert,
  ShieldCheck,
  Square,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/controls/badge";
import type { Tone } from "@/components/controls/tone";
import type { ExecutionSummary, Outcome } from "@/lib/contract";

/** A limit that stopped a program did its job, so it wears the same shield as one that held. */
export const OUTCOMES: Record<Outcome, { label: string; tone: Tone; icon: LucideIcon }> = {
  exited: { label: "Exited", tone: "neutral", icon: Check },
  "oom-killed": { label: "Stopped by memory limit", tone: "info", icon: ShieldCheck },
  "timed-out": { label: "Stopped by time limit", tone: "info", icon: ShieldCheck },
  "output-limit": { label: "Stopped by output limit", tone: "info", icon: ShieldCheck },
  killed: { label: "Killed", tone: "neutral", icon: Square },
  "limit-lost": { label: "Limit lost", tone: "bad", icon: ShieldAlert },
  refused: { label: "Refused", tone: "warn", icon: Hand },
  interrupted: { label: "Interrupted", tone: "warn", icon: Ban },
  error: { label: "Platform error", tone: "warn", icon: CircleAlert },
  unknown: { label: "End not seen", tone: "neutral", icon: CircleHelp },
};

function lookOf({ state, outcome, exitCode, cause, verdicts }: ExecutionSummary): (typeof OUTCOMES)[Outcome] {
  if (state === "queued") return { label: "Queued", tone: "neutral", icon: Clock };
  if (outcome === null) return { label: "Running", tone: "info", icon: Activity };
  if (outcome === "exited" && exitCode !== null) {
    return { label: `Exited ${exitCode}`, tone: "neutral", icon: exitCode === 0 ? Check : CircleAlert };
  }
  // With no memory limit in force it was the host that ran out, and no limit gets the credit.
  const ownLimit = verdicts.some(({ limit, status }) => limit === "memory" && status === "enforced");
  if (outcome === "oom-killed" && (cause ? cause.code === "out-of-memory" : !ownLimit)) {
    return { label: "Out of memory", tone: "warn", icon: CircleAlert };
  }
  return OUTCOMES[outcome];
}

export function OutcomeBadge({ execution, inList }: { execution: ExecutionSummary; inList?: boolean }): ReactNode {
  const { label, tone, icon } = lookOf(execution);
  return (
    <Badge tone={tone} icon={icon} quiet={inList}>
      {label}
    </Badge>
  );
}
