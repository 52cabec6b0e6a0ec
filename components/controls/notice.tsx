import clsx from "clsx";
import { CircleAlert, Info, ShieldAlert, ShieldCheck, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { TONE_SURFACE, TONE_TEXT, type Tone } from "./tone";

const ICONS: Record<Tone, LucideIcon> = {
  neutral: Info,
  info: Info,
  good: ShieldCheck,
  warn: CircleAlert,
  bad: ShieldAlert,
};

interface NoticeProps {
  tone: Tone;
  title: string;
  icon?: LucideIcon;
  action?: ReactNode;
  /** For a few words, which leave room for the action beside them on a phone too. */
  compact?: boolean;
  role?: "alert" | "status" | "note";
  children?: ReactNode;
}

export function Notice({ tone, title, icon, action, compact, role = "note", children }: NoticeProps): ReactNode {
  const Icon = icon ?? ICONS[tone];
  return (
    <div role={role} className={clsx("flex gap-3 rounded-xl border px-4 py-3", TONE_SURFACE[tone])}>
      <Icon className={clsx("mt-0.5 size-4 shrink-0", TONE_TEXT[tone])} />
      <div className={clsx("flex min-w-0 flex-1 gap-2 sm:gap-6", !compact && "max-sm:flex-col")}>
        <div className="min-w-0 flex-1 space-y-1.5 wrap-anywhere">
          <p className={clsx("font-semibold", tone !== "neutral" && TONE_TEXT[tone])}>{title}</p>
          {children}
        </div>
        {action && <div className="flex shrink-0 items-start gap-2 sm:-my-1">{action}</div>}
      </div>
    </div>
  );
}

/** A failed call, in the server's words. Draws nothing without an error. */
export function ErrorNotice({ title, error }: { title: string; error: Error | null }): ReactNode {
  if (!error) return null;
  return (
    <Notice tone="warn" role="alert" title={title}>
      <p>{error.message}</p>
    </Notice>
  );
}
