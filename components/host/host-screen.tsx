"use client";

import clsx from "clsx";
import { CircleAlert, ShieldAlert, ShieldCheck, Unplug } from "lucide-react";
import { useQueryState } from "nuqs";
import { useState, type ReactNode } from "react";
import { Badge } from "@/components/controls/badge";
import { Loading } from "@/components/controls/loading";
import { Notice } from "@/components/controls/notice";
import { PageHeader } from "@/components/controls/page-header";
import { useEngines } from "@/components/data/live";
import { type EngineView } from "@/lib/contract";
import { productName, setAsideAbsent } from "@/lib/present/describe-engine";
import { EngineSection } from "./engine-section";
import { faultsOf } from "./faults";
import { NoEngine } from "./no-engine";

const HEALTH = {
  broken: { label: "Cannot enforce limits", tone: "bad", icon: ShieldAlert },
  down: { label: "Does not answer", tone: "warn", icon: Unplug },
  partial: { label: "Needs a look", tone: "warn", icon: CircleAlert },
  healthy: { label: "Can enforce limits", tone: "good", icon: ShieldCheck },
} as const;

function healthOf({ reachable, hosts }: EngineView): keyof typeof HEALTH {
  if (!reachable) return "down";
  const faults = hosts.flatMap(faultsOf);
  if (faults.some((fault) => fault.essential)) return "broken";
  return faults.length > 0 || hosts.length === 0 ? "partial" : "healthy";
}

function EngineTab({
  engine,
  selected,
  onSelect,
}: {
  engine: EngineView;
  selected: boolean;
  onSelect: () => void;
}): ReactNode {
  const { label, tone, icon } = HEALTH[healthOf(engine)];
  const { name, facts, rootless, isDefault } = engine;
  return (
    <button
      type="button"
      aria-pressed={selected}
      onClick={onSelect}
      className={clsx(
        "min-w-0 rounded-xl border bg-card px-4 py-3 text-left",
        selected ? "border-ink" : "hover:border-edge",
      )}
    >
      <span className="flex flex-wrap items-center justify-between gap-x-3">
        <span className="truncate font-semibold">{name}</span>
        <Badge quiet tone={tone} icon={icon}>
          {label}
        </Badge>
      </span>
      <span className="block truncate text-xs text-muted">
        {[isDefault && "Default", facts ? productName(facts) : engine.url, rootless && "rootless"]
          .filter(Boolean)
          .join(" · ")}
      </span>
    </button>
  );
}

function Engines({ engines }: { engines: EngineView[] }): ReactNode {
  // Chosen once, so that mending an engine does not take the screen away from it.
  const [first] = useState(
    () => engines.find((engine) => healthOf(engine) === "broken") ?? engines.find((engine) => engine.isDefault),
  );
  const [asked, setAsked] = useQueryState("engine");
  const named = (wanted = ""): EngineView | undefined =>
    engines.find(({ name, aliases }) => name === wanted || aliases.includes(wanted));
  const shown = asked ? named(asked) : (named(first?.name) ?? engines[0]);
  if (engines.length === 0) return <NoEngine engines={engines} />;
  const { told, alsoTried } = setAsideAbsent(engines);
  return (
    <>
      {(told.length > 1 || !shown) && (
        <div role="group" aria-label="Engines" className="grid grid-cols-[repeat(auto-fill,minmax(17rem,1fr))] gap-3">
          {told.map((engine) => (
            <EngineTab
              key={engine.name}
              engine={engine}
              selected={engine === shown}
              onSelect={() => void setAsked(engine.name)}
            />
          ))}
        </div>
      )}
      {shown ? (
        <EngineSection key={shown.name} engine={shown} />
      ) : (
        <Notice tone="warn" role="alert" title={`There is no engine named “${asked}”`}>
          <p>Choose one of those above.</p>
        </Notice>
      )}
      {alsoTried && <p className="text-xs text-muted">{alsoTried}</p>}
    </>
  );
}

export function HostScreen(): ReactNode {
  const engines = useEngines();
  return (
    <>
      <PageHeader title="Host">Whether an engine can enforce limits, and what to type if it cannot.</PageHeader>
      {engines ? <Engines engines={engines} /> : <Loading />}
    </>
  );
}
