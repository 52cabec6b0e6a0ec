import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/controls/button";
import { Notice } from "@/components/controls/notice";
import { useLive } from "@/components/data/live";
import { executionHref } from "@/components/format/execution-name";
import type { ExecutionSummary } from "@/lib/contract";

/** Each start of a container is an execution of its own, so after a restart this page is of the one before. */
export function NextRunNotice({
  execution: { id, engine, containerName },
}: {
  execution: ExecutionSummary;
}): ReactNode {
  const current = useLive(
    ({ sandboxes }) =>
      [...sandboxes.values()].find((sandbox) => sandbox.engine === engine && sandbox.name === containerName)
        ?.activeExecutionIds[0],
  );
  if (!current || current === id) return null;
  const link = (
    <ButtonLink small href={executionHref(current)}>
      See the current run
    </ButtonLink>
  );
  return <Notice compact tone="info" icon={RotateCw} title={`${containerName} has started again`} action={link} />;
}
