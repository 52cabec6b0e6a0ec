import type { ReactNode } from "react";
import { ButtonLink } from "@/components/controls/button";
import { Notice } from "@/components/controls/notice";
import { faultsOf, hostHref, type Fault } from "@/components/host/faults";
import { UnreachableNotice } from "@/components/host/unreachable-notice";
import { plural, type EngineView, type Sandbox } from "@/lib/contract";

function isCausedBy({ causes }: Fault, { verdicts }: Sandbox): boolean {
  return verdicts.some((verdict) => verdict.flagged && causes.includes(verdict.cause?.message ?? ""));
}

/** A cause that is the engine's, said once for all of its sandboxes. One that has flagged nothing yet gets a line. */
export function EngineNotices({ engines, flagged }: { engines: EngineView[]; flagged: readonly Sandbox[] }): ReactNode {
  const faults = engines
    .filter(({ reachable }) => reachable)
    .flatMap(({ name, hosts }) =>
      hosts.flatMap(faultsOf).map((fault) => ({
        ...fault,
        engine: name,
        affected: flagged.filter((sandbox) => sandbox.engine === name && isCausedBy(fault, sandbox)).length,
      })),
    )
    .filter(({ affected, essential }) => affected > 0 || essential)
    .sort((a, b) => Math.sign(b.affected) - Math.sign(a.affected));
  return (
    <div className="space-y-2 empty:hidden">
      {faults.map(({ engine, predicate, causes, affected }) => (
        <Notice
          key={engine + predicate}
          compact
          tone={affected > 0 ? "bad" : "warn"}
          title={`Engine “${engine}” ${predicate}`}
          action={
            <ButtonLink small href={hostHref(engine)}>
              See the fix
            </ButtonLink>
          }
        >
          {affected > 0 && (
            <p>
              That is why {plural(affected, "sandbox is", "sandboxes are")} flagged.{" "}
              <span className="text-muted max-sm:hidden">{causes[0]}</span>
            </p>
          )}
        </Notice>
      ))}
      {engines.map((engine) => !engine.reachable && <UnreachableNotice key={engine.name} engine={engine} />)}
    </div>
  );
}
