import { CircleOff, Pause, ShieldAlert } from "lucide-react";
import Link from "next/link";
import { createContext, use, type ReactNode } from "react";
import { Gauge } from "@/components/charts/gauge";
import { Sparkline } from "@/components/charts/sparkline";
import { Badge } from "@/components/controls/badge";
import { executionHref } from "@/components/format/execution-name";
import { replHref } from "@/components/repl/queries";
import { AttentionLine } from "@/components/services/attention-line";
import { flagHeadline } from "@/components/verdicts/flag-headline";
import { Remarks } from "@/components/verdicts/remarks";
import { ASSURANCES } from "@/components/verdicts/status-badge";
import { assuranceOf, serviceId, type ServiceTrend, type VerdictStatus } from "@/lib/contract";
import { metricLimit, type Metric } from "@/lib/present/metrics";
import { serviceHref, serviceTitle } from "@/lib/present/service-words";
import { splitSummary } from "@/lib/present/summary";
import { gravestFirst } from "@/lib/present/verdict-words";
import type { Row } from "./rows";

/** By `serviceId`. */
export const TrendsContext = createContext<ReadonlyMap<string, ServiceTrend>>(new Map());

/** A long name wraps, since names that differ in any one place must never read the same. */
export function NameCell({ row }: { row: Row }): ReactNode {
  const { name, image, engine, sandbox, service, attention, underProject, showEngine } = row;
  // What is wrong with a sick service shows over time, and its execution may be over before the page opens.
  const opensService = service && (!sandbox || (attention.length > 0 && !sandbox.flagged));
  // A REPL's sandbox has no execution between its steps.
  const [executionId] = sandbox?.activeExecutionIds ?? [];
  const about = [
    sandbox?.kind === "managed" && `run by ${sandbox.caller ?? "limitproof"}`,
    sandbox?.kind === "managed" && !executionId && "between steps",
    sandbox && sandbox.name !== name && sandbox.name,
    image,
    showEngine && `on ${engine?.name}`,
  ];
  return (
    <>
      <div className="flex items-start gap-2">
        <Link
          href={opensService ? serviceHref(service) : executionId ? executionHref(executionId) : replHref(name)}
          prefetch={false}
          className="min-w-0 font-medium wrap-anywhere outline-none after:absolute after:inset-0 after:z-10 after:-outline-offset-2 after:outline-accent focus-visible:after:outline-2"
        >
          {service?.group && !underProject && <span className="font-normal text-muted">{service.group}/</span>}
          {name}
        </Link>
        {sandbox?.paused && (
          <span className="-my-0.5 flex">
            <Badge icon={Pause}>Paused</Badge>
          </span>
        )}
      </div>
      <p className="truncate text-xs text-muted">{about.filter(Boolean).join(" · ")}</p>
    </>
  );
}

export function LimitsCell({ row: { sandbox } }: { row: Row }): ReactNode {
  if (!sandbox) {
    return (
      <Badge icon={CircleOff} quiet>
        Not running
      </Badge>
    );
  }
  const { verdicts, flagged } = sandbox;
  const assurance = assuranceOf(verdicts, []);
  const { label, tone, icon } = ASSURANCES[assurance];
  const count = (status: VerdictStatus): string =>
    `${verdicts.filter((verdict) => verdict.status === status).length} ${status}`;
  const labels: Partial<Record<typeof assurance, string>> = {
    held: count("enforced"),
    unverified: verdicts.some(({ status }) => status === "unverified") ? count("unverified") : label,
    flagged: flagged ? label : "Flagged earlier",
  };
  return (
    <Badge tone={tone} icon={icon} quiet={!flagged}>
      {labels[assurance] ?? label}
    </Badge>
  );
}

export function GaugeCell({ row: { sandbox, engine, attention }, metric }: { row: Row; metric: Metric }): ReactNode {
  // One that is between restarts keeps its height, or on a phone the rows below it would jump.
  if (!sandbox) return <div className={attention[0]?.kind === "down" ? "max-lg:-mb-2" : "h-8"} />;
  const host = engine?.hosts.find(({ name }) => name === sandbox.host);
  const capacity = { cpu: host && host.cpus * 100, memory: host?.memoryBytes, pids: undefined };
  return (
    <Gauge
      metric={metric}
      sample={sandbox.sample}
      limit={metricLimit(sandbox.verdicts, metric)}
      capacity={capacity[metric]}
    />
  );
}

export function TrendCell({ row: { service, sandbox } }: { row: Row }): ReactNode {
  const trends = use(TrendsContext);
  if (!service) return null;
  const limitOf = (metric: Metric): number | null => metricLimit(sandbox?.verdicts ?? [], metric).value;
  return (
    <Link
      href={serviceHref(service)}
      prefetch={false}
      aria-label={`History and log of ${serviceTitle(service)}`}
      title="Memory and CPU. Opens its history and log."
      className="tap relative z-10 flex items-center gap-2 rounded-sm lg:hover:ring-1 lg:hover:ring-accent"
    >
      <span className="link shrink-0 lg:hidden">History and log</span>
      <Sparkline trend={trends.get(serviceId(service))} limits={{ cpu: limitOf("cpu"), memory: limitOf("memory") }} />
    </Link>
  );
}

/** Everything about a row that takes a sentence. */
export function RowDetail({ row: { sandbox, attention } }: { row: Row }): ReactNode {
  const verdicts = sandbox?.verdicts ?? [];
  const failed = gravestFirst(verdicts.filter((verdict) => verdict.flagged));
  const isFrozen = attention.some(({ kind }) => kind === "frozen");
  return (
    <>
      {failed.length > 0 && (
        <p className="flex gap-1.5 text-[13px]">
          <ShieldAlert className="mt-0.5 size-4 shrink-0 text-bad" />
          <span className="line-clamp-4 lg:line-clamp-2">
            <span className="font-semibold text-bad">{flagHeadline(failed)}.</span>{" "}
            {failed.map(({ summary }) => splitSummary(summary).reasons).join(" ")}
          </span>
        </p>
      )}
      {attention.map((each) => (
        <div key={each.kind} className="text-[13px] not-first:mt-1">
          <AttentionLine attention={each} />
        </div>
      ))}
      <Remarks
        verdicts={verdicts.filter(({ cause }) => !(isFrozen && cause?.code === "frozen"))}
        className="text-[13px] not-first:mt-1"
      />
    </>
  );
}
