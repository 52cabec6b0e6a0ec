import type { ReactNode } from "react";

/** Styles the plain `thead`, `tr`, `th` and `td` inside it, and scrolls sideways on a phone. */
export function Table({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div role="group" aria-label={label} tabIndex={0} className="relative overflow-x-auto -outline-offset-2">
      <table aria-label={label} className="data-table">
        {children}
      </table>
    </div>
  );
}
