import { ArrowRight, ShieldOff } from "lucide-react";
import type { ReactNode } from "react";
import { Gauge } from "@/components/charts/gauge";
import { METRIC_NAMES, metricLimit } from "@/lib/present/metrics";
import { ActionError } from "@/components/controls/action-error";
import { Button, ButtonLink } from "@/components/controls/button";
import { api } from "@/components/data/api";
import { useAction } from "@/components/data/use-action";
import type { ReplayData } from "@/components/data/use-replay";
import { Artifacts } from "@/components/execution/artifacts";
import { Findings } from "@/components/execution/findings";
import { KillButton } from "@/components/execution/kill-button";
import { executionHref } from "@/components/format/execution-name";
import { splitSummary } from "@/lib/present/summary";
import { OutputCard } from "@/components/output/output-card";
import { paneHeight } from "@/components/output/pane-height";
import { OutcomeBadge } from "@/components/verdicts/outcome-badge";
import { AssuranceBadge } from "@/components/verdicts/status-badge";
import { formatBytes, formatDuration, type Execution, type LimitName } from "@/lib/contract";
import { formatLimitList } from "@/lib/present/verdict-words";

function blockingLimits({ verdicts, request }: Execution): LimitName[] {
  const unmet = verdicts.filter(({ status }) => status === "not-enforced" || status === "unverified");
  return unmet.map(({ limit }) => limit).filter((limit) => request.required.includes(limit));
}

function totals({ verdicts, usage: { cpuMs, peakMemoryBytes } }: Execution): string {
  const enforced = verdicts.filter(({ status }) => status === "enforced").length;
  const asked = verdicts.filter(({ status }) => status !== "not-set" && status !== "not-applicable").length;
  return [
    `${enforced} of ${asked} limits enforced`,
    cpuMs !== null && `${formatDuration(cpuMs)} of CPU`,
    peakMemoryBytes !== null && `${formatBytes(peakMemoryBytes)} at the peak`,
  ]
    .filter(Boolean)
    .join(" · ");
}

interface RunResultProps {
  replay: ReplayData;
  waivable: readonly LimitName[];
  onWaive: (limits: LimitName[]) => void;
}

export function RunResult({ replay, waivable, onWaive }: RunResultProps): ReactNode {
  const { execution, samples } = replay;
  const { id, state, summary, startedAt, verdicts } = execution;
  const kill = useAction(() => api.killExecution(id));
  const blocking = blockingLimits(execution);
  const waive = blocking.length > 0 && blocking.every((limit) => waivable.includes(limit)) && (
    <Button
      small
      icon={ShieldOff}
      className="h-auto! min-h-7 shrink! py-1 whitespace-normal!"
      onClick={() => onWaive(blocking)}
    >
      Run anyway, without the {formatLimitList(blocking)}
    </Button>
  );
  return (
    <section aria-label="Result" className="flex min-w-0 flex-col gap-4">
      <div className="space-y-2 rounded-xl border bg-card px-4 py-3">
        <div className="flex items-start justify-between gap-x-4 gap-y-2 max-sm:flex-col">
          <h2 aria-live="polite" className="min-w-0 pt-0.5 text-base font-semibold wrap-anywhere">
            {splitSummary(summary).headline}
          </h2>
          <div className="flex shrink-0 gap-2">
            {state !== "finished" && <KillButton small action={kill} />}
            <ButtonLink small href={executionHref(id)}>
              {state === "finished" && startedAt ? "Replay and evidence" : "Details"} <ArrowRight />
            </ButtonLink>
          </div>
        </div>
        <div className="flex flex-wrap items-center gap-2">
          <OutcomeBadge execution={execution} />
          <AssuranceBadge execution={execution} />
          {startedAt && <span className="sm:ml-1 text-xs text-muted tabular-nums">{totals(execution)}</span>}
        </div>
        {state === "running" && (
          <div className="grid gap-x-6 gap-y-3 py-2 xl:grid-cols-3">
            {METRIC_NAMES.map((metric) => (
              <Gauge
                key={metric}
                titled
                metric={metric}
                sample={samples.at(-1) ?? null}
                limit={metricLimit(verdicts, metric)}
              />
            ))}
          </div>
        )}
      </div>
      <ActionError title="It was not killed" action={kill} />
      <Findings execution={execution} action={waive} />
      {startedAt && <OutputCard replay={replay} height={paneHeight(replay.events)} />}
      <Artifacts execution={execution} />
    </section>
  );
}
