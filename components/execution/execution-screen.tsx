"use client";

import { FileQuestion } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/controls/button";
import { Card } from "@/components/controls/card";
import { EmptyState } from "@/components/controls/empty-state";
import { Loading } from "@/components/controls/loading";
import { useReplay } from "@/components/data/use-replay";
import { paneHeight } from "@/components/output/pane-height";
import { StepBar } from "@/components/repl/step-bar";
import { VerdictTable } from "@/components/verdicts/verdict-table";
import { CodeCard } from "./code-card";
import { DetailsCard } from "./details-card";
import { ExecutionHeader } from "./execution-header";
import { Findings } from "./findings";
import { NextRunNotice } from "./next-run-notice";
import { Replay } from "./replay";
import { UnwatchedNotice } from "./unwatched-notice";

export function ExecutionScreen({ id }: { id: string }): ReactNode {
  const { replay, error } = useReplay(id);
  if (error) {
    return (
      <EmptyState
        icon={FileQuestion}
        title="This execution cannot be shown"
        action={<ButtonLink href="/history">Go to History</ButtonLink>}
      >
        {error.message}
      </EmptyState>
    );
  }
  if (!replay) return <Loading />;
  const { execution } = replay;
  return (
    <>
      <ExecutionHeader replay={replay} />
      <StepBar execution={execution} />
      {execution.kind === "observed" && <NextRunNotice execution={execution} />}
      {execution.state !== "finished" && <UnwatchedNotice engine={execution.engine} />}
      <Findings execution={execution} />
      {execution.startedAt ? (
        <Replay replay={replay} />
      ) : (
        <>
          {execution.verdicts.length > 0 && (
            <Card title="Limits" note="Checked before the code would have run">
              <VerdictTable verdicts={execution.verdicts} />
            </Card>
          )}
          <CodeCard execution={execution} height={paneHeight([], execution.request.code ?? "")} />
        </>
      )}
      <DetailsCard execution={execution} />
    </>
  );
}
