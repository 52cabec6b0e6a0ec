import {
  CircleDashed,
  CircleHelp,
  CircleMinus,
  Clock,
  ShieldAlert,
  ShieldCheck,
  ShieldOff,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/controls/badge";
import type { Tone } from "@/components/controls/tone";
import type { Assurance, Verdict, VerdictStatus } from "@/lib/contract";

interface Look {
  label: string;
  tone: Tone;
  icon: LucideIcon;
}

export const STATUSES: Record<VerdictStatus, Look> = {
  enforced: { label: "Enforced", tone: "good", icon: ShieldCheck },
  "not-enforced": { label: "Not enforced", tone: "bad", icon: ShieldAlert },
  "not-set": { label: "Not set", tone: "neutral", icon: CircleDashed },
  unverified: { label: "Unverified", tone: "warn", icon: CircleHelp },
  "not-applicable": { label: "Not applicable", tone: "neutral", icon: CircleMinus },
};

export const ASSURANCES: Record<Assurance, Look> = {
  held: { label: "Limits held", tone: "good", icon: ShieldCheck },
  flagged: { label: "Flagged", tone: "bad", icon: ShieldAlert },
  waived: { label: "Flagged, waived", tone: "bad", icon: ShieldOff },
  unverified: { label: "Unverified", tone: "warn", icon: CircleHelp },
  "no-limits": { label: "No limits", tone: "neutral", icon: CircleDashed },
  "not-run": { label: "Not run", tone: "neutral", icon: CircleMinus },
  pending: { label: "Pending", tone: "neutral", icon: Clock },
};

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

/** In a list, only a flag gets a pill. */
export function AssuranceBadge({ assurance, inList }: { assurance: Assurance; inList?: boolean }): ReactNode {
  return <LookBadge look={ASSURANCES[assurance]} inList={inList} />;
}
