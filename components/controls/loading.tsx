import type { ReactNode } from "react";

/** Fades in late, so that a quick answer shows no flash. */
export function Loading(): ReactNode {
  return (
    <p role="status" className="py-16 text-center text-muted transition-opacity delay-300 starting:opacity-0">
      Loading…
    </p>
  );
}
