import { useQuery } from "@tanstack/react-query";
import { useId, type ComponentProps, type ReactNode } from "react";
import { Card } from "@/components/controls/card";
import { Disclosure } from "@/components/controls/disclosure";
import { Field, Input, Select, Textarea } from "@/components/controls/field";
import { api } from "@/components/data/api";
import {
  capacityOf,
  limitsWith,
  formatBytes,
  formatLimit,
  LIMITS,
  parseSize,
  type Allowance,
  type EngineView,
  type LimitName,
} from "@/lib/contract";
import { formatLimitList } from "@/lib/present/verdict-words";
import type { Draft } from "./draft";
import { LIMIT_FIELDS, type LimitField } from "./limit-fields";
import { FIELD_LABELS, type Problems } from "./problems";

const MORE_LIMITS = limitsWith("field").filter((name) => !LIMITS[name].gauged);

type TextField = "profile" | "engine" | "image" | "timeoutSeconds" | "stdin" | "env" | "labels" | "workspace";

interface RunSettingsProps {
  draft: Draft;
  problems: Problems;
  allowance: Allowance;
  engines: EngineView[];
  onChange: (changes: Partial<Draft>) => void;
}

function Waivers({
  draft,
  offered,
  onChange,
}: Pick<RunSettingsProps, "draft" | "onChange"> & { offered: LimitName[] }): ReactNode {
  const waived = draft.allowUnenforced;
  return (
    <fieldset>
      <legend className="text-xs text-muted">Run even if these are not enforced. The run stays flagged.</legend>
      <div className="mt-2 grid grid-cols-2 gap-2">
        {[...new Set([...offered, ...waived])].map((name) => (
          <label key={name} className="tap flex items-center gap-2">
            <input
              type="checkbox"
              className="size-4 accent-ink"
              checked={waived.includes(name)}
              onChange={({ target }) =>
                onChange({
                  allowUnenforced: target.checked ? [...waived, name] : waived.filter((other) => other !== name),
                })
              }
            />
            {LIMITS[name].title}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

export function RunSettings({ draft, problems, allowance, engines, onChange }: RunSettingsProps): ReactNode {
  const { profiles, waive, loosen } = allowance;
  const imageList = useId();
  const profile = profiles.find(({ name }) => name === draft.profile);
  const engine = draft.engine || (engines.find(({ isDefault }) => isDefault)?.name ?? "");
  const { data: images } = useQuery({
    queryKey: ["images", engine],
    queryFn: ({ signal }) => api.listImages(engine, { signal }),
    enabled: engines.some(({ name, reachable }) => name === engine && reachable),
  });
  const bind = (field: TextField): { value: string; onChange: (event: { target: { value: string } }) => void } => ({
    value: draft[field],
    onChange: ({ target }) => onChange({ [field]: target.value }),
  });
  const field = (name: keyof typeof FIELD_LABELS): { label: string; error: string | undefined } => ({
    label: FIELD_LABELS[name],
    error: problems[name],
  });
  const hostBytes =
    capacityOf(
      engines.find(({ name }) => name === engine),
      "memoryBytes",
    ) ?? Infinity;
  const overHost =
    (parseSize(draft.limits.memory ?? "") ?? 0) >= hostBytes && `More than the host's ${formatBytes(hostBytes)}`;
  const limitField = (name: LimitField): ReactNode => (
    <Field
      key={name}
      label={LIMIT_FIELDS[name]}
      hint={name === "memory" && overHost}
      error={problems[`limits.${name}`]}
    >
      <Input
        value={draft.limits[name] ?? ""}
        placeholder={profile && formatLimit(name, profile.limits[name])}
        onChange={({ target }) => onChange({ limits: { ...draft.limits, [name]: target.value } })}
      />
    </Field>
  );
  // A section opens by itself when it holds something, or something wrong.
  const section = (...reasons: unknown[]): Partial<ComponentProps<typeof Disclosure>> => ({
    open: reasons.some(Boolean),
    className: "px-4 py-3",
  });
  // Another image may stand in for one that the engine lacks.
  const defaultImage = images?.find((image) => image === profile?.images[draft.language]) ?? "The default";
  // Isolation is waived only from a refusal that names it.
  const offered = waive.filter((name) => LIMITS[name].kind === "resource" && profile?.required.includes(name));
  const carried = Object.keys(draft.carried) as LimitName[];
  return (
    <Card title="Sandbox">
      <div className="divide-y">
        <div className="grid grid-cols-2 gap-3 p-4">
          <Field {...field("profile")} hint={profile?.description} className="col-span-2">
            <Select {...bind("profile")}>
              {profiles.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          </Field>
          <Field {...field("engine")} className="col-span-2">
            <Select {...bind("engine")} value={engine}>
              {!engines.some(({ name }) => name === engine) && <option>{engine}</option>}
              {engines.map(({ name, reachable }) => (
                <option key={name} value={name}>
                  {reachable ? name : `${name} (down)`}
                </option>
              ))}
            </Select>
          </Field>
          <Field {...field("image")} className="col-span-2">
            <Input {...bind("image")} list={imageList} placeholder={defaultImage} />
            <datalist id={imageList}>
              {images?.map((image) => (
                <option key={image} value={image} />
              ))}
            </datalist>
          </Field>
          {limitsWith("gauged").map(limitField)}
          <Field {...field("timeoutMs")}>
            <Input
              {...bind("timeoutSeconds")}
              inputMode="decimal"
              placeholder={profile && String(profile.timeoutMs / 1000)}
            />
          </Field>
          <p className="col-span-2 -mt-1 text-xs text-muted">
            An empty field takes the profile&apos;s value.{" "}
            {loosen.length > 0 ? "“none” lifts a limit." : "This token may only tighten limits."}
          </p>
        </div>
        <Disclosure
          summary="More limits"
          {...section(...MORE_LIMITS.map((name) => draft.limits[name]), carried.length)}
        >
          <div className="grid grid-cols-2 gap-3">{MORE_LIMITS.map(limitField)}</div>
          {carried.length > 0 && (
            <p className="mt-3 text-xs text-muted">
              The {formatLimitList(carried)} of the earlier run will apply too.{" "}
              <button type="button" className="link" onClick={() => onChange({ carried: {} })}>
                Use the profile&apos;s
              </button>
            </p>
          )}
        </Disclosure>
        <Disclosure
          summary="Input and labels"
          {...section(draft.stdin, draft.env, draft.labels, draft.workspace, draft.lacking.env.length)}
        >
          <div className="space-y-3">
            <Field
              label={draft.stdinEncoding === "base64" ? "Standard input, as base64" : "Standard input"}
              error={problems.stdin}
            >
              <Textarea
                value={draft.stdin}
                onChange={({ target: { value } }) =>
                  onChange({ stdin: value, stdinEncoding: value ? draft.stdinEncoding : "utf8" })
                }
              />
            </Field>
            <Field {...field("env")}>
              <Textarea {...bind("env")} rows={2} placeholder="NAME=value" />
            </Field>
            <Field {...field("labels")}>
              <Textarea {...bind("labels")} rows={2} placeholder="name=value" />
            </Field>
            <Field {...field("workspace")} hint="Runs with the same name share their files.">
              <Input {...bind("workspace")} />
            </Field>
          </div>
        </Disclosure>
        {(waive.length > 0 || draft.allowUnenforced.length > 0) && (
          <Disclosure summary="Waivers" {...section(draft.allowUnenforced.length)}>
            <Waivers draft={draft} offered={offered} onChange={onChange} />
          </Disclosure>
        )}
      </div>
    </Card>
  );
}
