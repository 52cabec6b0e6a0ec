import type { ReactNode } from "react";
import { Disclosure } from "@/components/controls/disclosure";
import { Field, Select } from "@/components/controls/field";
import { LazyInput } from "@/components/controls/lazy-input";
import { useEngines } from "@/components/data/live";
import { setUrlParams } from "@/components/data/url-params";
import { timeZoneName } from "@/components/format/time";
import { OUTCOMES } from "@/components/verdicts/outcome-badge";
import { ASSURANCES, STATUSES } from "@/components/verdicts/status-badge";
import { LIMITS, mapLimits, type HistoryFilter } from "@/lib/contract";

type Name = keyof HistoryFilter;

const LESS_USED: Name[] = [
  "verdict",
  "verdictLimit",
  "engine",
  "kind",
  "state",
  "caller",
  "label",
  "image",
  "containerName",
  "exitCode",
];

function labelsOf(looks: Record<string, { label: string }>): Record<string, string> {
  return Object.fromEntries(Object.entries(looks).map(([value, { label }]) => [value, label]));
}

/** An instant as a datetime-local input holds it: the wall clock of the browser's zone. */
function wallClock(instant: string | undefined): string {
  const date = new Date(instant ?? NaN);
  if (Number.isNaN(date.getTime())) return "";
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function HistoryFilters({ filter }: { filter: HistoryFilter }): ReactNode {
  const engines = useEngines() ?? [];
  const labels = [filter.label ?? []].flat();
  const choice = (name: Name, label: string, options: Record<string, string>): ReactNode => {
    const value = String(filter[name] ?? "");
    return (
      <Field label={label}>
        <Select
          value={value}
          disabled={name === "verdictLimit" && !filter.verdict}
          onChange={({ target }) =>
            setUrlParams({ [name]: target.value, ...(name === "verdict" && !target.value && { verdictLimit: null }) })
          }
        >
          {Object.entries({ "": "Any", ...(value && { [value]: value }), ...options }).map(([option, caption]) => (
            <option key={option} value={option}>
              {caption}
            </option>
          ))}
        </Select>
      </Field>
    );
  };
  const text = (name: Name, label: string, placeholder: string, className?: string): ReactNode => (
    <Field label={label} className={className}>
      <LazyInput
        value={String(filter[name] ?? "")}
        placeholder={placeholder}
        onCommit={(value) => setUrlParams({ [name]: value })}
      />
    </Field>
  );
  const time = (name: "from" | "to", label: string): ReactNode => (
    <Field label={`${label} (${timeZoneName()})`} className="max-sm:col-span-2">
      <LazyInput
        type="datetime-local"
        className={filter[name] ? undefined : "not-focus:text-muted"}
        max="9999-12-31T23:59"
        value={wallClock(filter[name])}
        onCommit={(value) => setUrlParams({ [name]: value && new Date(value).toISOString() })}
      />
    </Field>
  );
  return (
    <search className="space-y-3 rounded-xl border bg-card p-4">
      <div className="grid grid-cols-2 gap-3 lg:grid-cols-[1.6fr_1fr_1fr_1.15fr_1.15fr]">
        {text("q", "Search the code", "Any text in the code or command", "max-lg:col-span-2")}
        {choice("assurance", "Limits", labelsOf(ASSURANCES))}
        {choice("outcome", "Outcome", labelsOf(OUTCOMES))}
        {time("from", "From")}
        {time("to", "To")}
      </div>
      <Disclosure
        summary="More filters"
        open={LESS_USED.some((name) => filter[name])}
        className="text-xs [&>div]:text-sm"
      >
        <div className="grid grid-cols-2 gap-3 lg:grid-cols-4">
          {choice("verdict", "Verdict", labelsOf(STATUSES))}
          {choice(
            "verdictLimit",
            "On limit",
            mapLimits((name) => LIMITS[name].title),
          )}
          {choice("engine", "Engine", Object.fromEntries(engines.map(({ name }) => [name, name])))}
          {choice("kind", "Kind", { managed: "Run by limitproof", observed: "Observed" })}
          {choice("state", "State", { queued: "Queued", running: "Running", finished: "Finished" })}
          {text("caller", "Caller", "A token's name")}
          {text("image", "Image", "name:tag")}
          {text("containerName", "Container", "Its name")}
          {text("exitCode", "Exit code", "0 to 255")}
          {[...labels, ""].map((label, index) => (
            <Field key={index} label={index === 0 ? "Label" : "And label"}>
              <LazyInput
                value={label}
                placeholder="name or name=value"
                onCommit={(value) => setUrlParams({ label: labels.toSpliced(index, 1, value) })}
              />
            </Field>
          ))}
        </div>
      </Disclosure>
    </search>
  );
}
