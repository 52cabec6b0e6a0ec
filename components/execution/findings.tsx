import { CircleHelp, EyeOff, Hand, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/controls/button";
import { Notice } from "@/components/controls/notice";
import { splitSummary } from "@/lib/present/summary";
import { hostHref } from "@/components/host/faults";
import { FixBlock } from "@/components/verdicts/fix-block";
import { Fixes } from "@/components/verdicts/fixes";
import { flagHeadline } from "@/components/verdicts/flag-headline";
import { Remarks } from "@/components/verdicts/remarks";
import {
  everFailed,
  formatBytes,
  isHostCause,
  LIMITS,
  plural,
  type ExecutionSummary,
  type Verdict,
} from "@/lib/contract";
import { describeUnwatched, formatLimitList, gravestFirst } from "@/lib/present/verdict-words";
import { limitEffects } from "./limit-effects";

const MOST_LISTED = 5;

function HostLink({ engine }: { engine: string }): ReactNode {
  return (
    <ButtonLink small href={hostHref(engine)}>
      Check the host
    </ButtonLink>
  );
}

function Flags({ execution, failed }: { execution: ExecutionSummary; failed: Verdict[] }): ReactNode {
  const { request, engine } = execution;
  const waived = failed.map(({ limit }) => limit).filter((limit) => request.allowUnenforced.includes(limit));
  const [cause] = failed.flatMap((verdict) => verdict.cause?.message ?? []);
  return (
    <Notice
      tone="bad"
      title={flagHeadline(failed)}
      action={failed.some(({ cause }) => isHostCause(cause)) && <HostLink engine={engine} />}
    >
      <ul>
        {gravestFirst(failed)
          .slice(0, MOST_LISTED)
          .map(({ limit, flagged, summary }) => (
            <li key={limit}>
              {failed.length > 1 && <span className="font-medium">{LIMITS[limit].title}: </span>}
              {flagged ? summary : "It was not enforced earlier in this run. Events has the time."}
            </li>
          ))}
        {failed.length > MOST_LISTED && <li>And {failed.length - MOST_LISTED} more, under Limits.</li>}
      </ul>
      {cause && (
        <p>
          <span className="font-semibold">Why:</span> {cause}
        </p>
      )}
      <Fixes execution={execution} verdicts={failed} />
      {waived.length > 0 && <p>It ran because its request waived the {formatLimitList(waived)}.</p>}
    </Notice>
  );
}

function Unverified({ verdicts, live }: { verdicts: Verdict[]; live: boolean }): ReactNode {
  const [first] = verdicts;
  if (!first) return null;
  return (
    <Notice tone="warn" icon={CircleHelp} title={`${plural(verdicts.length, "limit")} could not be verified`}>
      <p>
        {first.cause?.message} {live && first.fix?.summary}
      </p>
    </Notice>
  );
}

function BeyondHost({ execution: { request, engineFacts } }: { execution: ExecutionSummary }): ReactNode {
  const { memory } = request.limits;
  if (memory === null || !engineFacts || memory < engineFacts.memoryBytes) return null;
  return (
    <Notice tone="warn" title="Its memory limit protects nothing">
      <p>
        {formatBytes(memory)} is more than the host&apos;s {formatBytes(engineFacts.memoryBytes)}, so the host would run
        out first.
      </p>
    </Notice>
  );
}

/** What a reader must not miss: a refusal, a limit that failed, and then what the working limits did. */
export function Findings({ execution, action }: { execution: ExecutionSummary; action?: ReactNode }): ReactNode {
  const { outcome, fix, verdicts, engine } = execution;
  const failed = verdicts.filter(everFailed);
  const { reasons } = splitSummary(execution.summary);
  if (outcome === "refused") {
    return (
      <Notice tone="warn" icon={Hand} title="The code did not run, since a required limit was not seen to hold">
        <p>{reasons}</p>
        <FixBlock fix={fix} />
        <div className="flex flex-wrap gap-2 pt-1.5">
          {isHostCause(execution.cause) && <HostLink engine={engine} />}
          {action}
        </div>
      </Notice>
    );
  }
  const effects = limitEffects(execution);
  return (
    <>
      {failed.length > 0 && <Flags execution={execution} failed={failed} />}
      <Unverified verdicts={verdicts.filter(({ status }) => status === "unverified")} live={outcome === null} />
      <Remarks verdicts={verdicts} />
      <Fixes
        execution={execution}
        verdicts={verdicts.filter(({ cause }) => cause?.code === "frozen" && outcome === null)}
      />
      <BeyondHost execution={execution} />
      {execution.unwatchedMs > 0 && (
        <p className="flex gap-1.5 text-muted">
          <EyeOff className="mt-0.5 size-4 shrink-0" />
          {describeUnwatched(execution.unwatchedMs)}
        </p>
      )}
      {outcome === "error" && (reasons || fix) && (
        <Notice tone="warn" title="The platform failed, not the code">
          <p>{reasons}</p>
          <FixBlock fix={fix} />
        </Notice>
      )}
      {execution.workspaceNotSaved && (
        <Notice tone="warn" title="The workspace was not saved">
          <p>{execution.workspaceNotSaved.message}</p>
        </Notice>
      )}
      {effects.length > 0 && (
        <ul
          aria-label="What the limits did"
          className="space-y-2 rounded-xl border border-accent/20 bg-accent-soft px-4 py-3"
        >
          {effects.map(({ title, text }) => (
            <li key={title} className="flex gap-3">
              <ShieldCheck className="mt-0.5 size-4 shrink-0 text-accent" />
              <p>
                <span className="font-semibold text-accent">{title}</span> {text}
              </p>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
