"use client";

import { FileQuestion } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button, ButtonLink } from "@/components/controls/button";
import { EmptyState } from "@/components/controls/empty-state";
import { Loading } from "@/components/controls/loading";
import { ErrorNotice } from "@/components/controls/notice";
import { PageHeader } from "@/components/controls/page-header";
import { useCan } from "@/components/data/session";
import { LANGUAGES } from "@/components/format/execution-name";
import { formatTime } from "@/components/format/time";
import { plural } from "@/lib/contract";
import { Cell } from "./cell";
import { EndReplButton } from "./end-repl-button";
import { useRepls, useSteps } from "./queries";

/** Each cell has an editor, and fetches all of its step's output. */
const PAGE = 20;

/** One interpreter's whole life, as a notebook. */
export function ReplScreen({ containerName }: { containerName: string }): ReactNode {
  const { data: steps, error } = useSteps(containerName);
  const { data: repls } = useRepls();
  const canRun = useCan("run");
  const [shown, setShown] = useState(PAGE);
  if (!steps) return error ? <ErrorNotice title="The steps cannot be shown" error={error} /> : <Loading />;
  const [first] = steps;
  if (!first) {
    return (
      <EmptyState
        icon={FileQuestion}
        title="There is no such REPL"
        action={<ButtonLink href="/history">Go to History</ButtonLink>}
      >
        Its steps may have been pruned, or it belongs to a token whose runs you may not see.
      </EmptyState>
    );
  }
  const living = repls?.find((repl) => repl.containerName === containerName);
  const { language, workspace } = first.request;
  const facts = [
    language && LANGUAGES[language],
    plural(steps.length, "step"),
    `started by ${first.caller} at ${formatTime(first.createdAt)}`,
    workspace && `workspace ${workspace}`,
    repls && (living ? "still alive" : "ended"),
  ];
  return (
    <>
      <PageHeader title={`REPL ${first.repl?.name}`} actions={living && canRun && <EndReplButton repl={living} />}>
        {facts.filter(Boolean).join(" · ")}
      </PageHeader>
      {steps.slice(0, shown).map(({ id }) => (
        <Cell key={id} id={id} killable={canRun} />
      ))}
      {steps.length > shown && (
        <Button className="self-center" onClick={() => setShown(shown + PAGE)}>
          Show later steps
        </Button>
      )}
    </>
  );
}
