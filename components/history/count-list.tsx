import clsx from "clsx";
import { Fragment, type ReactNode } from "react";
import { FilterButton } from "./filter-button";
import type { ParamChanges } from "./search-params";

export interface Count {
  text: string;
  filter: ParamChanges | null;
  className?: string;
}

/** "23 passed, 3 failed", where each part is a filter. `within` is added to each. */
export function CountList({ counts, within }: { counts: Count[]; within?: ParamChanges }): ReactNode {
  return counts.map(({ text, filter, className }, index) => (
    <Fragment key={text}>
      <span className="whitespace-nowrap">
        {filter ? (
          <FilterButton filter={{ ...within, ...filter }} className={clsx("max-sm:-my-2", className)}>
            {text}
          </FilterButton>
        ) : (
          text
        )}
        {index < counts.length - 1 && ","}
      </span>
      {index < counts.length - 1 && " "}
    </Fragment>
  ));
}
