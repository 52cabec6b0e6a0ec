"use client";

import { useQuery } from "@tanstack/react-query";
import { Lock } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useEffect, useState, type ReactNode } from "react";
import { EmptyState } from "@/components/controls/empty-state";
import { Loading } from "@/components/controls/loading";
import { ErrorNotice } from "@/components/controls/notice";
import { PageHeader } from "@/components/controls/page-header";
import { api } from "@/components/data/api";
import { useEngines } from "@/components/data/live";
import { useAllowance } from "@/components/data/queries";
import { useSession } from "@/components/data/session";
import type { Allowance } from "@/lib/contract";
import { draftFrom, withLacking } from "./draft";
import { shelvedFiles } from "./file-shelf";
import { RunForm } from "./run-form";
import { loadDesk, withDraft, type Desk } from "./saved-draft";
import { RUN_PARAMS } from "./search-params";

/** The saved desk, with an earlier run in place of its draft if `from` names one that can be read. */
async function openDesk(owner: string, from: string | null, { profiles }: Allowance): Promise<[Desk, Error | null]> {
  const desk = await loadDesk(owner);
  if (!from) return [desk, null];
  try {
    const { request, repl } = await api.getExecution(from);
    const files = request.files.length > 0 ? await shelvedFiles(owner, from) : [];
    return [
      {
        ...withDraft(desk, withLacking({ ...draftFrom(request, profiles), files, mode: repl ? "repl" : "program" })),
        executionId: null,
      },
      null,
    ];
  } catch (error) {
    return [desk, error as Error];
  }
}

function Opened({ allowance }: { allowance: Allowance }): ReactNode {
  const owner = useSession().caller.name;
  const engines = useEngines();
  const [params, setParams] = useQueryStates(RUN_PARAMS);
  const [{ from, execution, visit }] = useState(() => ({ ...params, visit: performance.now() }));
  const { data: [desk, error = null] = [] } = useQuery({
    queryKey: ["desk", visit, owner, from],
    queryFn: () => openDesk(owner, from, allowance),
    staleTime: "static",
    gcTime: 0,
  });
  const ready = !!desk && !!engines;
  useEffect(() => {
    // Left there, it would replace the draft again at a reload, or on the way back.
    if (ready && from && !error) void setParams({ from: null });
  }, [ready, from, error, setParams]);
  if (!ready) return <Loading />;
  return (
    <>
      <ErrorNotice title="The earlier run could not be read" error={error} />
      <RunForm
        initial={{ ...desk, executionId: execution ?? desk.executionId }}
        allowance={allowance}
        engines={engines}
      />
    </>
  );
}

export function RunScreen(): ReactNode {
  const { data: allowance, error } = useAllowance();
  if (allowance?.profiles.length === 0) {
    return (
      <EmptyState icon={Lock} title="This token cannot run code">
        Ask an admin for a token with the run scope, and sign in with that.
      </EmptyState>
    );
  }
  return (
    <>
      <PageHeader title="Run">Code runs in a sandbox, and only once its limits are seen to hold.</PageHeader>
      <ErrorNotice title="limitproof did not answer" error={error} />
      {allowance ? <Opened allowance={allowance} /> : !error && <Loading />}
    </>
  );
}
