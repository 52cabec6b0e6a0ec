"use client";

import { Film, ListPlus, RotateCw, Square } from "lucide-react";
import type { ReactNode } from "react";
import { ActionError } from "@/components/controls/action-error";
import { Button, ButtonLink } from "@/components/controls/button";
import { Select } from "@/components/controls/field";
import { Loading } from "@/components/controls/loading";
import { ErrorNotice, Notice } from "@/components/controls/notice";
import { PageHeader } from "@/components/controls/page-header";
import { useEngines } from "@/components/data/live";
import { useCan } from "@/components/data/session";
import { useReplay } from "@/components/data/use-replay";
import { demoOf } from "@/lib/present/comparison";
import { ChooseCard } from "./choose-card";
import { Comparison } from "./comparison";
import { DemoButtons } from "./demo-buttons";
import { RecordedStory } from "./recorded-story";
import { useCompareParams } from "./search-params";
import { RECORDED_HREF } from "./sides";
import { useDemo } from "./use-demo";

export function CompareScreen(): ReactNode {
  const [params, setParams] = useCompareParams();
  const [aId, bId] = [params.a || null, params.b || null];
  const { replay: a, error: aError } = useReplay(aId);
  const { replay: b, error: bError } = useReplay(bId);
  const demo = useDemo(a?.execution ?? null, b?.execution ?? null);
  const isAdmin = useCan("admin");

  const engines = useEngines()?.filter(({ reachable }) => reachable);
  const wanted = params.engine ?? a?.execution.engine;
  const engine =
    engines?.find(({ name }) => name === wanted) ?? engines?.find(({ isDefault }) => isDefault) ?? engines?.[0];
  const nothingChosen = !aId && !bId;
  const noEngine = engines?.length === 0;
  const recorded = nothingChosen && (params.recorded !== null || noEngine);
  const shown = a && demoOf(a.execution);

  const rerun = (label: string): ReactNode =>
    a &&
    shown &&
    isAdmin && (
      <Button
        small
        variant="primary"
        icon={RotateCw}
        busy={demo.running !== null}
        onClick={() => demo.start.run({ demo: shown, engine: (b ?? a).execution.engine, leg: "limited" })}
      >
        {label}
      </Button>
    );
  const actions = (
    <>
      {isAdmin && demo.running && (
        <Button icon={Square} busy={demo.stop.pending} onClick={() => demo.stop.run()}>
          Stop the demo
        </Button>
      )}
      {isAdmin && engines && engines.length > 1 && (
        <Select
          aria-label="Engine"
          value={engine?.name}
          onChange={({ target }) => void setParams({ engine: target.value })}
        >
          {engines.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      )}
      {(!nothingChosen || (recorded && !noEngine)) && (
        <ButtonLink icon={ListPlus} href="/compare">
          Choose from history
        </ButtonLink>
      )}
      {!recorded && (
        <ButtonLink icon={Film} href={RECORDED_HREF}>
          Recorded story
        </ButtonLink>
      )}
    </>
  );

  const body = (): ReactNode => {
    if (recorded) return <RecordedStory />;
    // A demo that is under way, or that failed before its second half, has a place kept for it.
    const halfDemo = demo.running || (shown && a.execution.outcome === "error");
    if (a && (b || halfDemo || (bId && !bError)))
      return <Comparison a={a} b={b} rerun={rerun("Run B again, after the fix")} />;
    if (!engines || demo.start.pending || (aId && !a && !aError) || (bId && !b && !bError)) return <Loading />;
    const secondHalf = a?.execution.state === "finished" && rerun("Run it with the limit");
    return <ChooseCard a={a?.execution ?? null} b={b?.execution ?? null} actions={secondHalf} />;
  };
  return (
    <>
      <PageHeader title="Compare" actions={actions}>
        What a limit changes: two executions on the same axes.
      </PageHeader>
      {isAdmin && engine && (
        <DemoButtons
          shown={shown}
          running={demo.running}
          onRun={(name) => demo.start.run({ demo: name, engine: engine.name, leg: "control" })}
        />
      )}
      {noEngine && nothingChosen && (
        <Notice tone="neutral" title="No engine answers, so no demo can run here">
          <p>Start Docker or Podman, and the demos appear. Until then, this is a replay.</p>
        </Notice>
      )}
      <ActionError title="The demo could not run" action={demo.start} />
      <ActionError title="The demo was not stopped" action={demo.stop} />
      <ErrorNotice title="Execution A could not be read" error={aError} />
      <ErrorNotice title="Execution B could not be read" error={bError} />
      {body()}
    </>
  );
}
