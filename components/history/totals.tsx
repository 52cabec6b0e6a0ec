import { EyeOff } from "lucide-react";
import type { ReactNode } from "react";
import { Disclosure } from "@/components/controls/disclosure";
import { TONE_TEXT } from "@/components/controls/tone";
import { ASSURANCES } from "@/components/verdicts/status-badge";
import { assuranceSchema, plural, type HistoryTotals } from "@/lib/contract";
import { countEndings, countFailures } from "@/lib/present/endings";
import { COUNTED_AS, PARTLY_WATCHED } from "@/lib/present/verdict-words";
import { CountList } from "./count-list";
import { describeGaps } from "./describe-gaps";

const GAPS_SHOWN = 2;
const CODES_SHOWN = 8;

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

/** The count of all that match, how they ended, and the periods of which history cannot speak. */
export function Totals({ totals }: { totals: HistoryTotals }): ReactNode {
  const { total, byAssurance, partlyWatched, gaps } = totals;
  const lines = describeGaps(gaps);
  const failures = countFailures(totals);
  const limits = assuranceSchema.options
    .filter((assurance) => byAssurance[assurance] > 0)
    .map((assurance) => ({
      text: `${byAssurance[assurance].toLocaleString("en-US")} ${COUNTED_AS[assurance]}`,
      filter: { assurance },
      className: TONE_TEXT[ASSURANCES[assurance].tone],
    }));
  return (
    <div className="min-w-0 flex-1 basis-80 space-y-1 tabular-nums">
      <p role="status" aria-label="Totals" aria-live="off">
        <span className="font-semibold">{plural(total, "execution")}</span>
        {total > 0 && ": "}
        <CountList counts={countEndings(totals)} />
      </p>
      {total > 0 && (
        <div className="flex flex-wrap gap-x-6 text-[13px] text-muted">
          <p>
            Limits: <CountList counts={limits} />
            {partlyWatched > 0 && `; ${partlyWatched.toLocaleString("en-US")} ${PARTLY_WATCHED}`}
          </p>
          {failures.length > 0 && (
            <p>
              Failed: <CountList counts={failures.slice(0, CODES_SHOWN)} />
              {failures.length > CODES_SHOWN && `, and ${plural(failures.length - CODES_SHOWN, "other code")}`}
            </p>
          )}
        </div>
      )}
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
