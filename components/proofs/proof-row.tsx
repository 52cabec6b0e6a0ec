import clsx from "clsx";
import { Activity, CircleHelp, CircleMinus, Clock, ShieldAlert, ShieldCheck, type LucideIcon } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { compareHref } from "@/components/compare/sides";
import { Badge } from "@/components/controls/badge";
import type { Tone } from "@/components/controls/tone";
import { executionHref } from "@/components/format/execution-name";
import { LIMITS, PROOF_RESULT_WORDS, type Proof, type ProofLeg, type ProofResult } from "@/lib/contract";

const RESULTS: Record<ProofResult, { tone: Tone; icon: LucideIcon }> = {
  holds: { tone: "good", icon: ShieldCheck },
  "does-not-hold": { tone: "bad", icon: ShieldAlert },
  inconclusive: { tone: "warn", icon: CircleHelp },
  "not-available": { tone: "neutral", icon: CircleMinus },
};

function ResultBadge({ proof: { state, result } }: { proof: Proof }): ReactNode {
  if (result) {
    return (
      <Badge quiet={result !== "does-not-hold"} {...RESULTS[result]}>
        {PROOF_RESULT_WORDS[result]}
      </Badge>
    );
  }
  const running = state === "running";
  return (
    <Badge quiet tone={running ? "info" : "neutral"} icon={running ? Activity : Clock}>
      {running ? "Running" : "Waiting"}
    </Badge>
  );
}

function LegCell({ title, leg }: { title: string; leg: ProofLeg | null }): ReactNode {
  if (!leg) return <div className="max-md:hidden" />;
  return (
    <div className="min-w-0 wrap-anywhere max-md:col-span-2">
      <span className="text-muted md:sr-only">{title}: </span>
      <Link href={executionHref(leg.executionId)} prefetch={false} className="rounded-sm hover:underline">
        {leg.observed ?? "…"}
      </Link>
    </div>
  );
}

export const PROOF_COLUMNS = "grid grid-cols-[1fr_auto] gap-x-4 px-4 md:grid-cols-[3fr_8.5rem_2fr_2fr_4rem]";

/** `causeTold`: its cause is that of other proofs too, and is said once above them all. */
export function ProofRow({ proof, causeTold }: { proof: Proof; causeTold: boolean }): ReactNode {
  const { limit, load, result, control, limited, cause } = proof;
  const brief = (leg: ProofLeg | null): ProofLeg | null =>
    leg && causeTold && cause && leg.observed?.includes(cause.message) ? { ...leg, observed: "Failed" } : leg;
  return (
    <li
      className={clsx(
        PROOF_COLUMNS,
        "items-start gap-y-1 border-t py-2 md:items-center",
        result === "does-not-hold" && "bg-bad-soft",
      )}
    >
      <div className="min-w-0">
        <h3 className="font-medium">{LIMITS[limit].title}</h3>
        <p className="text-xs text-muted">{load}</p>
      </div>
      <div className="flex">
        <ResultBadge proof={proof} />
      </div>
      <LegCell title="Without the limit" leg={brief(control)} />
      <LegCell title="With it" leg={brief(limited)} />
      {control && limited && (
        <Link
          href={compareHref({ a: control.executionId, b: limited.executionId })}
          prefetch={false}
          aria-label={`Compare the two executions for ${LIMITS[limit].title}`}
          className="link justify-self-start text-xs md:justify-self-end"
        >
          Compare
        </Link>
      )}
      {proof.allowList && (
        <p className="col-span-full text-xs wrap-anywhere">
          <span className="text-muted">With an allow-list: </span>
          <Link
            href={executionHref(proof.allowList.executionId)}
            prefetch={false}
            className="rounded-sm hover:underline"
          >
            {proof.allowList.observed ?? "…"}
          </Link>
        </p>
      )}
      {cause && !causeTold && <p className="col-span-full text-xs wrap-anywhere">{cause.message}</p>}
    </li>
  );
}
