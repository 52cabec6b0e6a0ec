import type { ReactNode } from "react";
import { Disclosure } from "@/components/controls/disclosure";
import { Field, Select } from "@/components/controls/field";
import { LazyInput } from "@/components/controls/lazy-input";
import { useEngines } from "@/components/data/live";
import { OUTCOMES } from "@/components/verdicts/outcome-badge";
import { ASSURANCES, STATUSES } from "@/components/verdicts/status-badge";
import { LIMITS, mapLimits } from "@/lib/contract";
import { ActiveFilters } from "./active-filters";
import type { HistoryParams, ParamName, ParamSetters } from "./search-params";
import { TimeFilter } from "./time-filter";

type Options = Record<string, string>;

function labelsOf(looks: Record<string, { label: string }>): Options {
  return Object.fromEntries(Object.entries(looks).map(([value, { label }]) => [value, label]));
}

/** A choice finds every row that wears its word, so one may stand for several values, with commas between. */
const LIMITS_OPTIONS = { "flagged,waived": "Flagged", ...labelsOf(ASSURANCES), flagged: "Flagged, not waived" };
const OUTCOME_OPTIONS = { "killed,oom-killed": "Killed", ...labelsOf(OUTCOMES), killed: "Killed on request" };

/** Under "More filters". Each has its choices, or else the hint in an empty text field. */
function moreFilters(engines: Options): [name: ParamName, label: string, offer: Options | string][] {
  return [
    ["containerName", "Container", "Its name"],
    ["image", "Image", "name:tag"],
    ["exitCode", "Exit code", "0 to 255, or nonzero"],
    ["caller", "Caller", "A token's name"],
    ["called", "Called host", "example.org"],
    ["refused", "A host was refused", { true: "Yes", false: "No" }],
    ["verdict", "Verdict", labelsOf(STATUSES)],
    ["verdictLimit", "On limit", mapLimits((name) => LIMITS[name].title)],
    ["engine", "Engine", engines],
    ["kind", "Kind", { managed: "Run by limitproof", observed: "Observed" }],
    ["state", "State", { queued: "Queued", running: "Running", finished: "Finished" }],
  ];
}

export function HistoryFilters({
  params,
  replace,
}: Pick<ParamSetters, "replace"> & { params: HistoryParams }): ReactNode {
  const more = moreFilters(Object.fromEntries((useEngines() ?? []).map(({ name }) => [name, name])));
  const choice = (name: ParamName, label: string, options: Options): ReactNode => {
    const value = params[name].join();
    const all = { "": "Any", ...options };
    return (
      <Field key={name} label={label}>
        <Select
          value={value}
          disabled={name === "verdictLimit" && params.verdict.length === 0}
          onChange={({ target }) =>
            replace({
              [name]: name === "engine" ? target.value : target.value.split(","),
              ...(name === "verdict" && !target.value && { verdictLimit: null }),
            })
          }
        >
          {Object.entries(value in all ? all : { ...all, [value]: value }).map(([option, caption]) => (
            <option key={option} value={option}>
              {caption}
            </option>
          ))}
        </Select>
      </Field>
    );
  };
  const text = (name: ParamName, label: string, placeholder: string, className?: string): ReactNode => (
    <Field key={name} label={label} className={className}>
      <LazyInput
        value={params[name][0] ?? ""}
        placeholder={placeholder}
        onCommit={(value) => replace({ [name]: value })}
      />
    </Field>
  );
  return (
    <div role="search" className="space-y-3 rounded-xl border bg-card p-4">
      <div className="grid grid-cols-2 gap-3 xl:grid-cols-[1.5fr_1fr_1fr_1.7fr_1.7fr]">
        {text("q", "Search", "Text in the code or output", "max-xl:col-span-2")}
        {choice("assurance", "Limits", LIMITS_OPTIONS)}
        {choice("outcome", "Outcome", OUTCOME_OPTIONS)}
        <TimeFilter label="From" instant={params.from[0]} onChange={(from) => replace({ from })} />
        <TimeFilter label="To" instant={params.to[0]} onChange={(to) => replace({ to })} />
      </div>
      <Disclosure summary="More filters" className="text-xs [&>div]:text-sm">
        <div className="grid grid-cols-2 gap-3 lg:grid-cols-4">
          {choice("searchIn", "Search in", { "": "Code and output", code: "Code", output: "Output" })}
          {more.map(([name, label, offer]) =>
            typeof offer === "string" ? text(name, label, offer) : choice(name, label, offer),
          )}
          {[...params.label, ""].map((label, index) => (
            <Field key={index} label={index === 0 ? "Label" : "And label"}>
              <LazyInput
                value={label}
                placeholder="name or name=value"
                onCommit={(value) => replace({ label: params.label.toSpliced(index, 1, value) })}
              />
            </Field>
          ))}
        </div>
      </Disclosure>
      <ActiveFilters
        params={params}
        replace={replace}
        named={[["label", "Label"], ["id", "Execution"], ["searchIn", "Search in"], ...more]}
      />
    </div>
  );
}
