import clsx from "clsx";
import { createContext, use, type ReactNode } from "react";
import type { ParamChanges } from "./search-params";

export const NarrowContext = createContext<(changes: ParamChanges) => void>(() => {});

interface FilterButtonProps {
  filter: ParamChanges;
  className?: string;
  children: ReactNode;
}

/** Words that narrow History to what they say. It stands above the link that covers a row. */
export function FilterButton({ filter, className, children }: FilterButtonProps): ReactNode {
  const narrow = use(NarrowContext);
  return (
    <button
      type="button"
      title="Show only these"
      onClick={() => narrow(filter)}
      className={clsx(
        "tap relative z-10 max-w-full truncate rounded-sm text-left align-baseline underline-offset-2 hover:underline",
        className,
      )}
    >
      {children}
    </button>
  );
}
