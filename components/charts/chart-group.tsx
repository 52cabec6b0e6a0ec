import { createContext, useState, type ReactNode } from "react";

type Cursor = [ms: number | null, setMs: (ms: number | null) => void];
export const CursorContext = createContext<Cursor>([null, () => undefined]);

/** The charts inside it share one cursor. */
export function ChartGroup({ className, children }: { className?: string; children: ReactNode }): ReactNode {
  return (
    <CursorContext value={useState<number | null>(null)}>
      <div className={className}>{children}</div>
    </CursorContext>
  );
}
