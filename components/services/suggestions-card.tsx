import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { Card } from "@/components/controls/card";
import { CommandBlock } from "@/components/controls/command-block";
import { Segmented } from "@/components/controls/segmented";
import { api } from "@/components/data/api";
import { formatDuration, formatLimit, type ServiceQuery } from "@/lib/contract";
import { METRICS } from "@/lib/present/metrics";

const ASK_EVERY_MS = 30_000;

export function SuggestionsCard({ service }: { service: ServiceQuery }): ReactNode {
  const [form, setForm] = useState<"compose" | "command">(service.group ? "compose" : "command");
  const { data, error } = useQuery({
    queryKey: ["service-suggestions", service],
    queryFn: ({ signal }) => api.suggestLimits(service, { signal }),
    refetchInterval: ASK_EVERY_MS,
  });
  const snippet = data?.[form] ?? data?.compose;
  const reasons = new Set(data?.items.map(({ reason }) => reason));
  const [sharedReason] = reasons.size === 1 ? reasons : [];
  const note =
    data?.from &&
    `from the last ${formatDuration(Math.round((Date.parse(data.to) - Date.parse(data.from)) / 60_000) * 60_000 || 60_000)}`;
  const forms = data?.command && (
    <Segmented
      small
      label="Form"
      options={{ compose: "Compose", command: "Command" }}
      value={form}
      onChange={setForm}
    />
  );
  return (
    <Card title="Suggested limits" note={note} actions={forms}>
      {!data && <p className="p-4 text-muted">{error?.message ?? "Reading its history…"}</p>}
      {sharedReason && <p className="p-4 text-muted">None yet. {sharedReason}</p>}
      <dl className="divide-y">
        {(sharedReason ? [] : data?.items)?.map(({ limit, value, reason }) => (
          <div key={limit} className="grid grid-cols-[5rem_minmax(0,1fr)] gap-x-3 px-4 py-2.5">
            <dt className="text-muted">{METRICS[limit].title}</dt>
            <dd>
              {value !== null && <span className="block font-semibold tabular-nums">{formatLimit(limit, value)}</span>}
              <span className={value === null ? undefined : "text-xs text-muted"}>
                {value === null && <span className="text-muted">None. </span>}
                {reason}
              </span>
            </dd>
          </div>
        ))}
      </dl>
      {snippet && (
        <div className="border-t bg-page p-3">
          <CommandBlock commands={[snippet.trimEnd()]} />
        </div>
      )}
    </Card>
  );
}
