import type { ReactNode } from "react";
import { ButtonLink } from "@/components/controls/button";
import { Notice } from "@/components/controls/notice";
import { hostHref } from "@/components/host/faults";
import { FixBlock } from "@/components/verdicts/fix-block";
import { flagHeadline } from "@/components/verdicts/flag-headline";
import { type ExecutionSummary, type Focus } from "@/lib/contract";
import { failuresOf } from "@/lib/present/comparison";

interface FailureNoticeProps {
  focus: Focus;
  execution: ExecutionSummary;
  rerun: ReactNode;
}

/** Why the limit made no difference, and what to type. */
export function FailureNotice({ focus, execution, rerun }: FailureNoticeProps): ReactNode {
  const failures = failuresOf(focus, execution);
  if (failures.length === 0) return null;
  const causes = new Set(failures.map(({ cause, summary }) => cause?.message ?? summary));
  return (
    <Notice tone="bad" title={`${flagHeadline(failures)} on ${execution.engine}`}>
      {[...causes].map((cause) => (
        <p key={cause}>{cause}</p>
      ))}
      <FixBlock fix={failures.find(({ fix }) => fix)?.fix ?? null} />
      <div className="flex flex-wrap gap-2 pt-1.5">
        {rerun}
        <ButtonLink small href={hostHref(execution.engine)}>
          Check the host
        </ButtonLink>
      </div>
    </Notice>
  );
}
