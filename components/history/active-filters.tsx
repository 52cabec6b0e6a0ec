import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { filterOf, NO_FILTERS, type HistoryParams, type ParamName, type ParamSetters } from "./search-params";

interface ActiveFiltersProps extends Pick<ParamSetters, "replace"> {
  params: HistoryParams;
  /** The filters whose fields may be folded away. */
  named: [name: ParamName, label: string, offer?: Record<string, string> | string][];
}

/** A chip for each filter that is in force, which a click takes off. */
export function ActiveFilters({ params, replace, named }: ActiveFiltersProps): ReactNode {
  if (Object.keys(filterOf(params)).length === 0) return null;
  return (
    <div role="group" aria-label="Filters in force" className="flex flex-wrap gap-2">
      {named.flatMap(([name, label, offer]) =>
        [...new Set(params[name])].map((value) => (
          <Button
            key={name + value}
            small
            title="Remove this filter"
            className="max-w-full"
            onClick={() =>
              replace({
                [name]: params[name].filter((other) => other !== value),
                ...(name === "verdict" && { verdictLimit: null }),
              })
            }
          >
            <span className="font-normal text-muted">{label}</span>
            <span className="truncate">
              {(typeof offer === "object" && Object.hasOwn(offer, value) && offer[value]) || value}
            </span>
            <X />
          </Button>
        )),
      )}
      <Button small variant="ghost" onClick={() => replace(NO_FILTERS)}>
        Clear filters
      </Button>
    </div>
  );
}
