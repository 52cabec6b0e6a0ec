import type { ReactNode } from "react";
import { ButtonLink } from "@/components/controls/button";
import { Notice } from "@/components/controls/notice";
import { hostHref } from "@/components/host/faults";
import { Fixes } from "@/components/verdicts/fixes";
import { flagHeadline } from "@/components/verdicts/flag-headline";
import { isHostCause, type ExecutionSummary } from "@/lib/contract";
import { failuresOf } from "@/lib/present/comparison";
import { SIDE_LOOKS, type Side } from "./sides";

interface FailureNoticeProps {
  side: Side;
  execution: ExecutionSummary;
  rerun?: ReactNode;
}

/** Why a limit did not hold, and what to type. */
export function FailureNotice({ side, execution, rerun }: FailureNoticeProps): ReactNode {
  const failures = failuresOf("limits", execution);
  if (failures.length === 0) return null;
  const causes = new Set(failures.map(({ cause, summary }) => cause?.message ?? summary));
  return (
    <Notice tone="bad" title={`${SIDE_LOOKS[side].name}: ${flagHeadline(failures)} on ${execution.engine}`}>
      {[...causes].map((cause) => (
        <p key={cause}>{cause}</p>
      ))}
      <Fixes execution={execution} verdicts={failures} />
      <div className="flex flex-wrap gap-2 pt-1.5">
        {rerun}
        {failures.some(({ cause }) => isHostCause(cause)) && (
          <ButtonLink small href={hostHref(execution.engine)}>
            Check the host
          </ButtonLink>
        )}
      </div>
    </Notice>
  );
}
