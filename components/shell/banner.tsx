import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

/** A warning across the top of every screen. */
export function Banner({
  icon: Icon,
  className,
  children,
  ...rest
}: ComponentProps<"div"> & { icon: LucideIcon }): ReactNode {
  return (
    <div role="alert" {...rest} className={clsx("border-b border-warn/25 bg-warn-soft text-warn", className)}>
      <div className="mx-auto flex min-h-11 max-w-7xl items-center gap-3 px-4 py-2 sm:px-6">
        <Icon className="size-4 shrink-0" />
        {children}
      </div>
    </div>
  );
}
