import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "@/components/data/api";
import type { Column } from "@/components/table/column";
import { DataTable } from "@/components/table/data-table";
import type { Sorting } from "@/components/table/sort";
import { assuranceOf, plural, serviceId, type Assurance, type ServiceTrend } from "@/lib/contract";
import { METRIC_NAMES, METRICS } from "@/lib/present/metrics";
import { serviceTitle } from "@/lib/present/service-words";
import { GaugeCell, LimitsCell, NameCell, RowDetail, TrendCell, TrendsContext } from "./cells";
import { isFlagged, needsLook, type Row } from "./rows";

/** A trend moves in steps of this length, and the live stream does not carry it. */
const TRENDS_EVERY_MS = 10_000;
const WORST_FIRST: Assurance[] = ["flagged", "waived", "unverified", "no-limits", "held"];
const NO_TRENDS = new Map<string, ServiceTrend>();

const COLUMNS: Column<Row>[] = [
  {
    id: "name",
    header: "Sandbox",
    width: "minmax(0,1.35fr)",
    cell: (row) => <NameCell row={row} />,
    sortBy: ({ service, name }) => (service ? serviceTitle(service) : name),
  },
  {
    id: "limits",
    header: "Limits",
    width: "7rem",
    cell: (row) => <LimitsCell row={row} />,
    sortBy: ({ sandbox }) => sandbox && WORST_FIRST.indexOf(assuranceOf(sandbox.verdicts, [])),
  },
  ...METRIC_NAMES.map((metric): Column<Row> => ({
    id: metric,
    header: METRICS[metric].title,
    width: metric === "pids" ? "minmax(0,0.8fr)" : "minmax(0,1fr)",
    cell: (row) => <GaugeCell row={row} metric={metric} />,
    sortBy: ({ sandbox }) => sandbox?.sample && METRICS[metric].read(sandbox.sample),
    descending: true,
    stackBelow: "lg",
  })),
  { id: "trend", header: "Last 5 minutes", width: "6.5rem", cell: (row) => <TrendCell row={row} />, stackBelow: "lg" },
];

const detail = (row: Row): ReactNode => <RowDetail row={row} />;
const rowId = ({ id }: Row): string => id;
const byService = (items: ServiceTrend[]): Map<string, ServiceTrend> =>
  new Map(items.map((each) => [serviceId(each), each]));

function rowClass(row: Row): string | false {
  if (isFlagged(row)) return "bg-bad-soft shadow-[inset_3px_0_var(--color-bad)]";
  return row.attention.length > 0 && "shadow-[inset_3px_0_var(--color-throttled)] hover:bg-page";
}

/** What is wrong leaves its project for the top, where a long list cannot hide it. */
function groupOf(row: Row): string {
  const { service } = row;
  if (needsLook(row)) return "look";
  return service === null
    ? "managed"
    : service.group === null
      ? "other"
      : JSON.stringify([service.engine, service.group]);
}

const GROUP_TITLES: Record<string, string> = {
  look: "Flagged, or in need of attention",
  managed: "Started by limitproof",
  other: "In no project",
};

function groupHeader(group: string, rows: Row[]): ReactNode {
  const [{ service, showEngine } = { service: null, showEngine: false }] = rows;
  const isProject = !Object.hasOwn(GROUP_TITLES, group);
  const about = [plural(rows.length, "container"), isProject && showEngine && `on ${service?.engine}`];
  return (
    <p className="flex items-baseline gap-2">
      <span className="min-w-0 font-semibold wrap-anywhere">{isProject ? service?.group : GROUP_TITLES[group]}</span>
      <span className="shrink-0 text-xs text-muted">
        {group === "look" ? rows.length : about.filter(Boolean).join(" ")}
      </span>
    </p>
  );
}

const GROUPS = { of: groupOf, header: groupHeader };

interface SandboxTableProps {
  rows: Row[];
  grouped: boolean;
  sorting: Sorting;
  search: string;
}

export function SandboxTable({ rows, grouped, sorting, search }: SandboxTableProps): ReactNode {
  const { data: trends = NO_TRENDS } = useQuery({
    queryKey: ["service-trends"],
    queryFn: ({ signal }) => api.listServiceTrends({ signal }),
    select: byService,
    structuralSharing: false,
    refetchInterval: TRENDS_EVERY_MS,
  });
  const look = { columns: COLUMNS, detail, rowId, rowClass, groups: grouped ? GROUPS : undefined };
  return (
    <TrendsContext value={trends}>
      <DataTable label="Sandboxes" rows={rows} sorting={sorting} view={search} {...look} />
    </TrendsContext>
  );
}
