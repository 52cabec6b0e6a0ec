import type { ReactNode } from "react";
import { ButtonLink } from "@/components/controls/button";
import { Notice } from "@/components/controls/notice";
import { faultsOf, hostHref } from "@/components/host/faults";
import { UnreachableNotice } from "@/components/host/unreachable-notice";
import { plural, type EngineView, type Sandbox } from "@/lib/contract";

/** A cause that is the engine's, said once for all of its sandboxes. */
export function EngineNotices({ engine, flagged }: { engine: EngineView; flagged: readonly Sandbox[] }): ReactNode {
  if (!engine.reachable) return <UnreachableNotice engine={engine} />;
  return engine.hosts.flatMap(faultsOf).map(({ predicate, essential, causes }) => {
    const affected = flagged.filter(
      (sandbox) =>
        sandbox.engine === engine.name &&
        sandbox.verdicts.some((verdict) => verdict.flagged && causes.includes(verdict.cause?.message ?? "")),
    ).length;
    if (affected === 0 && !essential) return null;
    return (
      <Notice
        key={predicate}
        tone={affected > 0 ? "bad" : "warn"}
        title={`Engine “${engine.name}” ${predicate}`}
        action={
          <ButtonLink small href={hostHref(engine.name)}>
            See the fix
          </ButtonLink>
        }
      >
        <p>
          {causes[0]} {affected > 0 && `That is why ${plural(affected, "sandbox is", "sandboxes are")} flagged.`}
        </p>
      </Notice>
    );
  });
}
