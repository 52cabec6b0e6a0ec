import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";

interface DisclosureProps {
  summary: ReactNode;
  /** Opens it. Only the reader closes it, so that it never shuts on a field that is being emptied. */
  open?: boolean;
  className?: string;
  children: ReactNode;
}

export function Disclosure({ summary, open, className, children }: DisclosureProps): ReactNode {
  const [opened, setOpened] = useState(open);
  if (open && !opened) setOpened(true);
  return (
    <details open={opened} className={clsx("[&[open]>summary>svg]:rotate-90", className)}>
      <summary className="tap flex w-fit list-none items-center gap-1 rounded-sm font-medium text-muted hover:text-ink">
        <ChevronRight className="size-4 shrink-0 transition-transform" />
        {summary}
      </summary>
      <div className="mt-3">{children}</div>
    </details>
  );
}
