import {
  CircleDashed,
  CircleHelp,
  CircleMinus,
  Clock,
  EyeOff,
  ShieldAlert,
  ShieldCheck,
  ShieldOff,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/controls/badge";
import type { Tone } from "@/components/controls/tone";
import { type Assurance, type ExecutionSummary, type Verdict, type VerdictStatus } from "@/lib/contract";
import { ASSURANCE_WORDS, PARTLY_WATCHED, STATUS_WORDS } from "@/lib/present/verdict-words";

interface Look {
  label: string;
  tone: Tone;
  icon: LucideIcon;
}

export const STATUSES: Record<VerdictStatus, Look> = {
  enforced: { label: STATUS_WORDS.enforced, tone: "good", icon: ShieldCheck },
  "not-enforced": { label: STATUS_WORDS["not-enforced"], tone: "bad", icon: ShieldAlert },
  "not-set": { label: STATUS_WORDS["not-set"], tone: "neutral", icon: CircleDashed },
  unverified: { label: STATUS_WORDS.unverified, tone: "warn", icon: CircleHelp },
  "not-applicable": { label: STATUS_WORDS["not-applicable"], tone: "neutral", icon: CircleMinus },
};

export const ASSURANCES: Record<Assurance, Look> = {
  held: { label: ASSURANCE_WORDS.held, tone: "good", icon: ShieldCheck },
  flagged: { label: ASSURANCE_WORDS.flagged, tone: "bad", icon: ShieldAlert },
  waived: { label: ASSURANCE_WORDS.waived, tone: "bad", icon: ShieldOff },
  unverified: { label: ASSURANCE_WORDS.unverified, tone: "warn", icon: CircleHelp },
  "no-limits": { label: ASSURANCE_WORDS["no-limits"], tone: "neutral", icon: CircleDashed },
  "not-run": { label: ASSURANCE_WORDS["not-run"], tone: "neutral", icon: CircleMinus },
  pending: { label: ASSURANCE_WORDS.pending, tone: "neutral", icon: Clock },
};

const HELD_IN_PART: Look = { label: `Held, ${PARTLY_WATCHED}`, tone: "warn", icon: EyeOff };

function LookBadge({ look: { label, tone, icon }, inList }: { look: Look; inList?: boolean }): ReactNode {
  return (
    <Badge tone={tone} icon={icon} quiet={inList && tone !== "bad"}>
      {label}
    </Badge>
  );
}

export function StatusBadge({ verdict }: { verdict: Pick<Verdict, "status" | "flagged"> }): ReactNode {
  const look = STATUSES[verdict.status];
  return <LookBadge inList look={verdict.flagged ? { ...look, tone: "bad", icon: ShieldAlert } : look} />;
}

interface AssuranceBadgeProps {
  execution: Pick<ExecutionSummary, "assurance" | "unwatchedMs">;
  /** In a list, only a flag gets a pill. */
  inList?: boolean;
}

export function AssuranceBadge({ execution: { assurance, unwatchedMs }, inList }: AssuranceBadgeProps): ReactNode {
  const partly = assurance === "held" && unwatchedMs > 0;
  return <LookBadge look={partly ? HELD_IN_PART : ASSURANCES[assurance]} inList={inList} />;
}
