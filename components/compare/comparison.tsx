import type { ReactNode } from "react";
import { ChartGroup } from "@/components/charts/chart-group";
import { METRIC_NAMES } from "@/lib/present/metrics";
import { Notice } from "@/components/controls/notice";
import type { ReplayData } from "@/components/data/use-replay";
import { OutputCard } from "@/components/output/output-card";
import { FixBlock } from "@/components/verdicts/fix-block";
import { busyRemark, focusOf, tooShortToMeasure } from "@/lib/present/comparison";
import { FailureNotice } from "./failure-notice";
import { FigureCard } from "./figure-card";
import { LimitsCard } from "./limits-card";
import { SharedChart } from "./shared-chart";
import { SIDE_LOOKS, SIDES } from "./sides";
import { TotalsCard } from "./totals-card";

const OUTPUT_PX = 184;
/** A run this short has no curve worth drawing. */
const BRIEF_MS = 500;

interface ComparisonProps {
  a: ReplayData;
  /** Null while a demo's second half waits for its turn. */
  b: ReplayData | null;
  /** Offered when a limit of B's was not enforced. */
  rerun: ReactNode;
}

export function Comparison({ a, b, rerun }: ComparisonProps): ReactNode {
  const focus = focusOf(a.execution, b?.execution ?? null);
  const sides = b ? [a, b] : [a];
  const brief = sides.every(
    ({ execution }) => (execution.usage.wallMs ?? 0) < BRIEF_MS && execution.kind === "managed",
  );
  const others = METRIC_NAMES.filter((metric) => metric !== focus && !(brief && focus === "limits"));
  const measurable = !sides.every(
    ({ execution }) => execution.state === "finished" && tooShortToMeasure(focus, execution),
  );
  const busy = busyRemark(a);
  const broken = sides.find(({ execution }) => execution.outcome === "error")?.execution;
  const limits = b && <LimitsCard a={a.execution} b={b.execution} />;
  return (
    <ChartGroup className="flex flex-col gap-4">
      <div className="grid grid-cols-2 gap-x-3 sm:gap-x-4">
        <FigureCard side="a" focus={focus} trace={a} recorded={false} />
        <FigureCard side="b" focus={focus} trace={b} recorded={false} />
      </div>
      {broken && (
        <Notice tone="warn" role="alert" title={broken.summary}>
          <FixBlock fix={broken.fix} />
        </Notice>
      )}
      {focus === "limits" ? limits : measurable && <SharedChart metric={focus} a={a} b={b} height={260} />}
      <FailureNotice side="a" execution={a.execution} />
      {b && <FailureNotice side="b" execution={b.execution} rerun={rerun} />}
      {busy && (
        <Notice tone="warn" title="The machine was too busy to show much">
          <p>{busy}</p>
        </Notice>
      )}
      {focus !== "limits" && limits}
      {b && sides.some(({ events }) => events.some(({ type }) => type === "output")) && (
        <div className="grid gap-4 md:grid-cols-2">
          {SIDES.map((side) => (
            <OutputCard
              key={side}
              title={`Output of ${SIDE_LOOKS[side].name}`}
              replay={{ a, b }[side]}
              height={OUTPUT_PX}
            />
          ))}
        </div>
      )}
      <div className="grid gap-4 empty:hidden lg:auto-cols-fr lg:grid-flow-col">
        {others.map((metric) => (
          <SharedChart key={metric} metric={metric} a={a} b={b} />
        ))}
      </div>
      {b && <TotalsCard a={a.execution.usage} b={b.execution.usage} />}
    </ChartGroup>
  );
}
