import type { ReactNode } from "react";
import { Notice } from "@/components/controls/notice";
import { FixBlock } from "@/components/verdicts/fix-block";
import { type Host } from "@/lib/contract";
import { formatLimitList } from "@/lib/present/verdict-words";
import { faultsOf, isEssential, type Fault } from "./faults";

function FaultNotice({ fault, subject }: { fault: Fault; subject: string }): ReactNode {
  const { predicate, essential, controllers, causes, fix } = fault;
  const lesser = essential ? controllers.flatMap((one) => (isEssential(one) ? [] : one.limits)) : [];
  // What the lesser controllers lack is the same, and is said in one line below.
  const told = causes.filter((cause) =>
    controllers.some((one) => one.cause?.message === cause && (!essential || isEssential(one))),
  );
  const engineSays = controllers.find((controller) => controller.engineSays)?.engineSays;
  return (
    <Notice tone={essential ? "bad" : "warn"} title={`This ${subject} ${predicate}`}>
      <div className="space-y-3">
        <div>
          {told.map((cause) => (
            <p key={cause}>{cause}</p>
          ))}
          {lesser.length > 0 && <p>It also costs the {formatLimitList(lesser)}.</p>}
        </div>
        {engineSays && (
          <figure className="border-l-2 border-edge pl-3 text-xs text-muted">
            <figcaption>Docker reports this in the same words whatever the cause:</figcaption>
            <blockquote className="mt-0.5 font-mono">{engineSays}</blockquote>
          </figure>
        )}
        <FixBlock fix={fix} />
      </div>
    </Notice>
  );
}

/** Whether a host can enforce limits and, where it cannot, what to type. */
export function Diagnosis({ host, subject }: { host: Host; subject: "engine" | "host" }): ReactNode {
  const faults = faultsOf(host);
  if (faults.length > 0)
    return faults.map((fault) => <FaultNotice key={fault.predicate} fault={fault} subject={subject} />);
  return (
    <Notice tone="good" title={`This ${subject} can enforce every limit`}>
      <p>
        {host.readFrom === "engine"
          ? "That is the engine's own account: its host's files could not be read."
          : "Every kernel feature that limits need reaches its containers."}{" "}
        Each sandbox is still verified on its own.
      </p>
    </Notice>
  );
}
