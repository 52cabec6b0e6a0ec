import clsx from "clsx";
import type { ReactNode } from "react";

interface CardProps {
  /** Also the region's accessible name. */
  title?: string;
  note?: ReactNode;
  actions?: ReactNode;
  className?: string;
  children: ReactNode;
}

/** The body has no padding, so that tables and editors can reach the edges. */
export function Card({ title, note, actions, className, children }: CardProps): ReactNode {
  return (
    <section aria-label={title} className={clsx("min-w-0 overflow-clip rounded-xl border bg-card", className)}>
      {title && (
        <div className="flex min-h-12 flex-wrap items-center gap-x-3 gap-y-1 border-b px-4 py-2">
          <h2 className="font-semibold">{title}</h2>
          {note && <span className="text-xs text-muted">{note}</span>}
          {actions && <div className="ml-auto flex flex-wrap items-center gap-2">{actions}</div>}
        </div>
      )}
      {children}
    </section>
  );
}
