import clsx from "clsx";
import { EyeOff } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { Disclosure } from "@/components/controls/disclosure";
import { TONE_TEXT } from "@/components/controls/tone";
import { setUrlParams } from "@/components/data/url-params";
import { ASSURANCES } from "@/components/verdicts/status-badge";
import { assuranceSchema, plural, type HistoryTotals } from "@/lib/contract";
import { COUNTED_AS, PARTLY_WATCHED } from "@/lib/present/verdict-words";
import { describeGaps } from "./describe-gaps";

const GAPS_SHOWN = 2;

function GapList({ gaps }: { gaps: string[] }): ReactNode {
  return (
    <ul className="space-y-1">
      {gaps.map((gap) => (
        <li key={gap} className="flex gap-1.5">
          <EyeOff className="mt-px size-3.5 shrink-0" />
          {gap}
        </li>
      ))}
    </ul>
  );
}

/** The count of all that match, and the periods of which history cannot speak. */
export function Totals({ totals: { total, byAssurance, partlyWatched, gaps } }: { totals: HistoryTotals }): ReactNode {
  const lines = describeGaps(gaps);
  return (
    <div role="status" aria-label="Totals" aria-live="off" className="min-w-0 space-y-1.5 tabular-nums">
      <p>
        <span className="font-semibold">{plural(total, "execution")}</span>
        {assuranceSchema.options
          .filter((assurance) => byAssurance[assurance] > 0)
          .map((assurance, index) => (
            <Fragment key={assurance}>
              {index === 0 ? ": " : ", "}
              <button
                type="button"
                onClick={() => setUrlParams({ assurance })}
                className={clsx("rounded-sm underline-offset-2 hover:underline", TONE_TEXT[ASSURANCES[assurance].tone])}
              >
                {byAssurance[assurance].toLocaleString("en-US")} {COUNTED_AS[assurance]}
              </button>
            </Fragment>
          ))}
        {partlyWatched > 0 && `; ${partlyWatched.toLocaleString("en-US")} ${PARTLY_WATCHED}`}
      </p>
      {lines.length > 0 && (
        <div className="space-y-1 text-xs text-muted">
          <GapList gaps={lines.slice(0, GAPS_SHOWN)} />
          {lines.length > GAPS_SHOWN && (
            <Disclosure summary="Earlier gaps">
              <GapList gaps={lines.slice(GAPS_SHOWN)} />
            </Disclosure>
          )}
        </div>
      )}
    </div>
  );
}
