import clsx from "clsx";
import { CircleHelp, DoorOpen, Snowflake, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { type Verdict } from "@/lib/contract";
import { remarksOn, type Remark } from "@/lib/present/verdict-words";

const ICONS: Record<Remark["kind"], LucideIcon> = { frozen: Snowflake, "host-access": DoorOpen, dropped: CircleHelp };

/** A line for each thing that is no flag, and that a green badge must not hide. */
export function Remarks({ verdicts, className }: { verdicts: readonly Verdict[]; className?: string }): ReactNode {
  return remarksOn(verdicts).map(({ kind, text }) => {
    const Icon = ICONS[kind];
    return (
      <p key={kind} className={clsx("flex gap-1.5 wrap-anywhere", className)}>
        <Icon className="mt-0.5 size-4 shrink-0 text-warn" />
        {text}
      </p>
    );
  });
}
