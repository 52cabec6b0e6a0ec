"use client";

import { Box, Play, SearchX } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button, ButtonLink } from "@/components/controls/button";
import { Card } from "@/components/controls/card";
import { EmptyState } from "@/components/controls/empty-state";
import { SearchInput } from "@/components/controls/field";
import { Loading } from "@/components/controls/loading";
import { PageHeader } from "@/components/controls/page-header";
import { useEngines } from "@/components/data/queries";
import { useCan } from "@/components/data/session";
import { useLiveFeed, useSandboxes } from "@/components/data/use-live-feed";
import { NoEngine } from "@/components/host/no-engine";
import { plural, type EngineView, type Sandbox } from "@/lib/contract";
import { EngineNotices } from "./engine-notices";
import { SandboxList } from "./sandbox-list";

/** Flagged first, then newest. Use plays no part, so that rows keep still. */
function inOrder(a: Sandbox, b: Sandbox): number {
  return Number(b.flagged) - Number(a.flagged) || (a.startedAt + a.id < b.startedAt + b.id ? 1 : -1);
}

function Tally({ sandboxes, engines }: { sandboxes: Sandbox[]; engines: EngineView[] }): ReactNode {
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
      {unverified > 0 && <span className="text-warn">{unverified} with unverified limits</span>}
      {unseen > 0 && <span className="text-warn">{plural(unseen, "engine")} not watched</span>}
      {idle > 0 && <span>{plural(idle, "warm sandbox", "warm sandboxes")} waiting for code</span>}
    </p>
  );
}

export function SandboxesScreen(): ReactNode {
  useLiveFeed();
  const live = useSandboxes();
  const { data: engines } = useEngines();
  const [search, setSearch] = useState("");
  const canRun = useCan("run");

  if (!live || !engines?.some((engine) => engine.reachable)) {
    return (
      <>
        <PageHeader title="Sandboxes" />
        {live && engines ? <NoEngine engines={engines} /> : <Loading />}
      </>
    );
  }

  const sandboxes = [...live.values()].sort(inOrder);
  const flagged = sandboxes.filter((sandbox) => sandbox.flagged);
  const wanted = search.trim().toLowerCase();
  const shown = sandboxes.filter(
    ({ name, image, engine, caller, containerId }) =>
      `${name} ${image} ${engine} ${caller ?? ""}`.toLowerCase().includes(wanted) || containerId.startsWith(wanted),
  );
  const runButton = canRun && (
    <ButtonLink href="/run" variant="primary" icon={Play}>
      Run code
    </ButtonLink>
  );
  const actions = sandboxes.length > 0 && (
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
        <Tally sandboxes={sandboxes} engines={engines} />
      </PageHeader>
      <EngineNotices engines={engines} flagged={flagged} />
      <Card>
        {sandboxes.length === 0 ? (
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
            The filter looks at names, images, engines, callers and container ids.
          </EmptyState>
        ) : (
          <SandboxList sandboxes={shown} engines={engines} />
        )}
      </Card>
    </>
  );
}
