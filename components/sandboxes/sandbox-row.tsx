import clsx from "clsx";
import { ShieldAlert } from "lucide-react";
import Link from "next/link";
import { memo, type ReactNode } from "react";
import { Gauge } from "@/components/charts/gauge";
import { METRIC_NAMES, metricLimit } from "@/lib/present/metrics";
import { Badge } from "@/components/controls/badge";
import { executionHref } from "@/components/format/execution-name";
import { splitSummary } from "@/lib/present/summary";
import { flagHeadline } from "@/components/verdicts/flag-headline";
import { Remarks } from "@/components/verdicts/remarks";
import { ASSURANCES } from "@/components/verdicts/status-badge";
import { assuranceOf, type EngineFacts, type Sandbox, type VerdictStatus } from "@/lib/contract";
import { gravestFirst } from "@/lib/present/verdict-words";

export const ROW_GRID =
  "grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-8 px-4 lg:grid-cols-[minmax(0,1.35fr)_7.5rem_repeat(3,minmax(0,1fr))]";

function LimitsBadge({ sandbox: { verdicts, flagged } }: { sandbox: Sandbox }): ReactNode {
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

interface SandboxRowProps {
  sandbox: Sandbox;
  facts: EngineFacts | null;
  showEngine: boolean;
}

export const SandboxRow = memo(function SandboxRow({ sandbox, facts, showEngine }: SandboxRowProps): ReactNode {
  const { name, image, engine, kind, caller, flagged, sample, verdicts, activeExecutionIds } = sandbox;
  const failed = gravestFirst(verdicts.filter((verdict) => verdict.flagged));
  const capacity = { cpu: facts ? facts.cpus * 100 : undefined, memory: facts?.memoryBytes, pids: undefined };
  const about = [
    kind === "managed" ? `run by ${caller ?? "limitproof"}` : image,
    showEngine && `on ${engine}`,
    kind === "managed" && image,
  ];
  return (
    <div
      className={clsx(
        ROW_GRID,
        "relative gap-y-2.5 border-t py-3",
        flagged ? "bg-bad-soft shadow-[inset_3px_0_var(--color-bad)]" : "hover:bg-page",
      )}
    >
      <div className="min-w-0">
        <Link
          href={executionHref(activeExecutionIds[0] ?? "")}
          prefetch={false}
          className="block truncate font-medium outline-none after:absolute after:inset-0 after:z-10 after:-outline-offset-2 after:outline-accent focus-visible:after:outline-2"
        >
          {name}
        </Link>
        <p className="truncate text-xs text-muted">{about.filter(Boolean).join(" · ")}</p>
      </div>
      <div>
        <LimitsBadge sandbox={sandbox} />
      </div>
      {METRIC_NAMES.map((metric) => (
        <div key={metric} className="min-w-0 max-lg:order-last max-lg:col-span-2">
          <Gauge metric={metric} sample={sample} limit={metricLimit(verdicts, metric)} capacity={capacity[metric]} />
        </div>
      ))}
      <Remarks verdicts={verdicts} className="col-span-full text-[13px]" />
      {failed.length > 0 && (
        <p className="col-span-full flex gap-1.5 text-[13px]">
          <ShieldAlert className="mt-0.5 size-4 shrink-0 text-bad" />
          <span className="line-clamp-4 lg:line-clamp-2">
            <span className="font-semibold text-bad">{flagHeadline(failed)}.</span>{" "}
            {failed.map(({ summary }) => splitSummary(summary).reasons).join(" ")}
          </span>
        </p>
      )}
    </div>
  );
});
