"use client";

import { skipToken, useQuery } from "@tanstack/react-query";
import { Lock } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { useState, type ReactNode } from "react";
import { EmptyState } from "@/components/controls/empty-state";
import { Loading } from "@/components/controls/loading";
import { ErrorNotice, Notice } from "@/components/controls/notice";
import { PageHeader } from "@/components/controls/page-header";
import { api } from "@/components/data/api";
import { useEngines } from "@/components/data/live";
import { useAllowance } from "@/components/data/queries";
import { formatList, type ResolvedRequest } from "@/lib/contract";
import { draftFrom } from "./draft";
import { RunForm } from "./run-form";
import { loadDraft } from "./saved-draft";

function NotKept({ request: { env, files } }: { request: ResolvedRequest }): ReactNode {
  if (env.length === 0 && files.length === 0) return null;
  return (
    <Notice tone="info" title="Not all of the earlier run's input was kept">
      {env.length > 0 && (
        <p>The values of {formatList(env)} were never stored. Enter them again under Input and labels.</p>
      )}
      {files.length > 0 && (
        <p>It was sent {formatList(files.map(({ path }) => path))}, which this run will not have.</p>
      )}
    </Notice>
  );
}

export function RunScreen(): ReactNode {
  // Read once: it leaves the address with the first run, and the form must stay.
  const [from] = useState(useSearchParams().get("from"));
  const [saved] = useState(loadDraft);
  const earlier = useQuery({
    queryKey: ["execution", from],
    queryFn: from ? ({ signal }) => api.getExecution(from, { signal }) : skipToken,
    staleTime: Infinity,
  });
  const allowance = useAllowance();
  const engines = useEngines();
  const error = allowance.error;
  if (allowance.data?.profiles.length === 0) {
    return (
      <EmptyState icon={Lock} title="This token cannot run code">
        Ask an admin for a token with the run scope, and sign in with that.
      </EmptyState>
    );
  }
  return (
    <>
      <PageHeader title="Run">Code runs in a fresh sandbox, and only once its limits are seen to hold.</PageHeader>
      <ErrorNotice title="limitproof did not answer" error={error} />
      <ErrorNotice title="The earlier run could not be read" error={earlier.error} />
      {earlier.data && <NotKept request={earlier.data.request} />}
      {allowance.data && engines && !earlier.isLoading ? (
        <RunForm
          initial={earlier.data ? draftFrom(earlier.data.request, allowance.data.profiles) : saved}
          allowance={allowance.data}
          engines={engines}
        />
      ) : (
        !error && <Loading />
      )}
    </>
  );
}
