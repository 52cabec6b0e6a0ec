import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { TONE_SURFACE, TONE_TEXT, type Tone } from "./tone";

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  /** Without the pill, so that in a long list only the exceptions stand out. */
  quiet?: boolean;
  children: ReactNode;
}

export function Badge({ tone = "neutral", icon: Icon, quiet, children }: BadgeProps): ReactNode {
  return (
    <span
      className={clsx(
        "inline-flex h-6 shrink-0 items-center gap-1.5 text-xs font-medium whitespace-nowrap",
        TONE_TEXT[tone],
        !quiet && ["rounded-md border px-2", TONE_SURFACE[tone]],
      )}
    >
      {Icon && <Icon className="size-3.5 shrink-0" />}
      {children}
    </span>
  );
}
