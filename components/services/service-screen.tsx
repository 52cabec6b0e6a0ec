"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { SearchX } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useCallback, useState, type ReactNode } from "react";
import { ButtonLink } from "@/components/controls/button";
import { Card } from "@/components/controls/card";
import { EmptyState } from "@/components/controls/empty-state";
import { Loading } from "@/components/controls/loading";
import { ErrorNotice, Notice } from "@/components/controls/notice";
import { PageHeader } from "@/components/controls/page-header";
import { api, isRefusal } from "@/components/data/api";
import { useEngines, useLive } from "@/components/data/live";
import { executionHref } from "@/components/format/execution-name";
import { flagHeadline } from "@/components/verdicts/flag-headline";
import { plural, serviceId, type EngineView, type Service, type ServiceKey } from "@/lib/contract";
import type { Span } from "@/lib/present/points";
import { serviceTitle } from "@/lib/present/service-words";
import { AttentionLine } from "./attention-line";
import { ExecutionsCard } from "./executions-card";
import { LogCard } from "./log-card";
import { periodOf, SERVICE_PARAMS, type Choice } from "./period";
import { ChosenPeriod, RangePicker } from "./period-picker";
import { ServiceCharts } from "./service-charts";
import { SuggestionsCard } from "./suggestions-card";

/** The live stream carries seconds, and these charts are drawn from stored steps. */
const REDRAW_EVERY_MS = 5000;
/** A closer look would show no more, as the finest step is 10 s. */
const SHORTEST_ZOOM_MS = 60_000;

function NoSuchService(): ReactNode {
  return (
    <>
      <PageHeader title="Service" />
      <Card>
        <EmptyState
          icon={SearchX}
          title="There is no such service"
          action={<ButtonLink href="/">See the sandboxes</ButtonLink>}
        >
          Its history may have been pruned, or this token may not see it. Each row of the list links to its service.
        </EmptyState>
      </Card>
    </>
  );
}

function stateOf(service: Service | undefined, engine: EngineView | undefined): string {
  if (!engine?.reachable) return "Not watched now, as its engine does not answer";
  return service?.sandboxIds.length ? `${plural(service.sandboxIds.length, "container")} running` : "Not running";
}

function Flags({ sandboxId }: { sandboxId: string }): ReactNode {
  const sandbox = useLive(({ sandboxes }) => sandboxes.get(sandboxId));
  if (!sandbox?.flagged) return null;
  const action = (
    <ButtonLink small href={executionHref(sandbox.activeExecutionIds[0] ?? "")}>
      See why
    </ButtonLink>
  );
  return (
    <Notice
      compact
      tone="bad"
      title={`${sandbox.name}: ${flagHeadline(sandbox.verdicts.filter(({ flagged }) => flagged))}`}
      action={action}
    />
  );
}

function ServicePage({ service: key, engine }: { service: ServiceKey; engine: EngineView | undefined }): ReactNode {
  const [{ range, from, to, q }, setParams] = useQueryStates(SERVICE_PARAMS);
  const choice = { range, from, to };
  const [openedAt] = useState(Date.now);
  const fixed = periodOf(choice, openedAt);
  const isBackwards = from !== null && to !== null && from >= to;
  const service = useLive(({ services }) => services.get(serviceId(key)));
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["service-samples", key, choice],
    queryFn: ({ signal }) => api.getServiceSamples({ ...key, ...periodOf(choice, Date.now()) }, { signal }),
    placeholderData: keepPreviousData,
    refetchInterval: fixed.to === undefined && REDRAW_EVERY_MS,
    enabled: !isBackwards,
  });
  const onZoom = useCallback(
    ({ startMs, endMs }: Span) => {
      const margin = Math.max(0, SHORTEST_ZOOM_MS - (endMs - startMs)) / 2;
      void setParams({ from: new Date(startMs - margin), to: new Date(endMs + margin) }, { history: "push" });
    },
    [setParams],
  );
  const onChoose = (chosen: Partial<Choice>): void => void setParams(chosen);

  if (isRefusal(error) && error.status === 404) return <NoSuchService />;
  return (
    <>
      <PageHeader title={serviceTitle(key)} actions={<RangePicker choice={choice} shown={data} onChoose={onChoose} />}>
        <p className="wrap-anywhere">
          {[stateOf(service, engine), service?.image, `on ${key.engine}`].filter(Boolean).join(" · ")}
        </p>
      </PageHeader>
      {service?.sandboxIds.map((id) => (
        <Flags key={id} sandboxId={id} />
      ))}
      {service && service.attention.length > 0 && (
        <section aria-label="Attention" className="space-y-1.5 rounded-xl border border-warn/25 bg-warn-soft px-4 py-3">
          {service.attention.map((each) => (
            <AttentionLine key={each.kind} attention={each} />
          ))}
        </section>
      )}
      <ChosenPeriod choice={choice} onChoose={onChoose} />
      <ErrorNotice title={data ? "These charts may be out of date" : "Its history cannot be read"} error={error} />
      {!data && !error && !isBackwards && <Loading />}
      {data && (
        <div className="grid items-start gap-3 lg:grid-cols-[minmax(0,3fr)_minmax(0,2.2fr)]">
          <div aria-busy={isPlaceholderData} className={clsx("min-w-0 space-y-3", isPlaceholderData && "opacity-50")}>
            <ServiceCharts samples={data} onZoom={onZoom} />
            <ExecutionsCard executions={data.executions} />
          </div>
          <div className={clsx("min-w-0 space-y-3", service?.attention[0]?.kind === "down" && "max-lg:order-first")}>
            <LogCard
              service={key}
              period={fixed.to && !isBackwards ? { ...fixed, to: fixed.to } : null}
              search={q}
              onSearch={(text) => void setParams({ q: text })}
            />
            <SuggestionsCard service={key} />
          </div>
        </div>
      )}
    </>
  );
}

export function ServiceScreen(): ReactNode {
  const [{ engine: named, group, name }] = useQueryStates(SERVICE_PARAMS);
  const engines = useEngines();
  if (!name) return <NoSuchService />;
  if (!engines) return <Loading />;
  const engine = engines.find((each) => (named ? [each.name, ...each.aliases].includes(named) : each.isDefault));
  const key = { engine: engine?.name ?? named ?? "", group: group || null, name };
  return <ServicePage key={serviceId(key)} service={key} engine={engine} />;
}
