import clsx from "clsx";
import type { ReactNode } from "react";

interface FactsProps {
  /** A null or undefined value leaves its name out. */
  items: Record<string, ReactNode>;
  className?: string;
}

export function Facts({ items, className }: FactsProps): ReactNode {
  return (
    <dl className={clsx("grid grid-cols-[repeat(auto-fit,minmax(8.5rem,1fr))] gap-x-6 gap-y-3", className)}>
      {Object.entries(items)
        .filter(([, value]) => value !== null && value !== undefined)
        .map(([name, value]) => (
          <div key={name} className="min-w-0">
            <dt className="text-xs text-muted">{name}</dt>
            <dd className="mt-0.5 wrap-anywhere tabular-nums">{value}</dd>
          </div>
        ))}
    </dl>
  );
}
