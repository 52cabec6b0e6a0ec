"use client";

import { Box, Play, SearchX } from "lucide-react";
import { useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { Button, ButtonLink } from "@/components/controls/button";
import { Card } from "@/components/controls/card";
import { EmptyState } from "@/components/controls/empty-state";
import { SearchInput } from "@/components/controls/field";
import { Loading } from "@/components/controls/loading";
import { PageHeader } from "@/components/controls/page-header";
import { useLive } from "@/components/data/live";
import { useCan } from "@/components/data/session";
import { NoEngine } from "@/components/host/no-engine";
import { plural, type EngineView, type Sandbox } from "@/lib/contract";
import { EngineNotices } from "./engine-notices";
import { matches, rowsOf } from "./rows";
import { SandboxTable } from "./sandbox-table";
import { SANDBOXES_PARAMS } from "./search-params";

function Tally({ sandboxes, sick, engines }: { sandboxes: Sandbox[]; sick: number; engines: EngineView[] }): ReactNode {
  const flagged = sandboxes.filter((sandbox) => sandbox.flagged).length;
  const unverified = sandboxes.filter(({ verdicts }) => verdicts.some(({ status }) => status === "unverified")).length;
  const unseen = engines.filter(({ reachable }) => !reachable).length;
  const idle = engines.reduce((sum, engine) => sum + engine.idleSandboxes, 0);
  return (
    <p className="tabular-nums *:not-first:before:text-muted max-sm:*:block sm:*:not-first:before:content-['_·_']">
      {flagged > 0 ? (
        <span className="font-medium text-bad">
          {flagged} of {sandboxes.length} running without a limit that {flagged === 1 ? "it" : "they"} should have
        </span>
      ) : (
        <span>
          {sandboxes.length} running{sandboxes.length > 0 && ", none flagged"}
        </span>
      )}
      {sick > 0 && (
        <span className="font-medium text-warn">{plural(sick, "service needs", "services need")} attention</span>
      )}
      {unverified > 0 && <span className="text-warn">{unverified} with unverified limits</span>}
      {unseen > 0 && <span className="text-warn">{plural(unseen, "engine")} not watched</span>}
      {idle > 0 && <span>{plural(idle, "warm sandbox", "warm sandboxes")} waiting for code</span>}
    </p>
  );
}

export function SandboxesScreen(): ReactNode {
  const live = useLive((state) => state);
  const [{ q: search, sort }, setParams] = useQueryStates(SANDBOXES_PARAMS);
  const setSearch = (q: string): void => void setParams({ q });
  const canRun = useCan("run");

  if (!live?.engines.some((engine) => engine.reachable)) {
    return (
      <>
        <PageHeader title="Sandboxes" />
        {live ? <NoEngine engines={live.engines} /> : <Loading />}
      </>
    );
  }

  const { engines, services } = live;
  const sandboxes = [...live.sandboxes.values()];
  const flagged = sandboxes.filter((sandbox) => sandbox.flagged);
  // A sort looks for the busiest of all, which groups would hide.
  const grouped = sort === null && [...services.values()].some(({ group }) => group !== null);
  const rows = rowsOf(sandboxes, services, engines, grouped);
  const shown = search === "" ? rows : rows.filter((row) => matches(row, search));
  const runButton = canRun && (
    <ButtonLink href="/run" variant="primary" icon={Play}>
      Run code
    </ButtonLink>
  );
  const actions = rows.length > 0 && (
    <>
      <SearchInput
        placeholder="Name or image"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
        className="w-52 sm:w-60"
      />
      {runButton}
    </>
  );
  return (
    <>
      <PageHeader title="Sandboxes" actions={actions}>
        <Tally
          sandboxes={sandboxes}
          sick={rows.filter(({ attention }) => attention.length > 0).length}
          engines={engines}
        />
      </PageHeader>
      <EngineNotices engines={engines} flagged={flagged} />
      <Card>
        {rows.length === 0 ? (
          <EmptyState
            icon={Box}
            title={
              engines.every(({ reachable }) => reachable)
                ? "Nothing is running"
                : "Nothing is running on the engines that answer"
            }
            action={runButton}
          >
            Run some code, or start a container in any other way. It shows here at once, with its limits checked against
            the kernel.
          </EmptyState>
        ) : shown.length === 0 ? (
          <EmptyState
            icon={SearchX}
            title="No sandbox matches"
            action={<Button onClick={() => setSearch("")}>Show all</Button>}
          >
            The filter looks at projects, names, images, engines, callers, container ids and kinds of attention.
          </EmptyState>
        ) : (
          <SandboxTable
            rows={shown}
            grouped={grouped}
            search={search}
            sorting={{ sort, onSort: (next) => setParams({ sort: next }) }}
          />
        )}
      </Card>
    </>
  );
}
