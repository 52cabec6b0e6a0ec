import type { ReactNode } from "react";
import { useEngines } from "@/components/data/live";
import { FixBlock } from "@/components/verdicts/fix-block";
import { isHostCause, type Verdict } from "@/lib/contract";

/** Each fix once. A host's is left out once that host no longer has the fault. */
export function Fixes({ engine, verdicts }: { engine: string; verdicts: readonly Verdict[] }): ReactNode {
  const hosts = useEngines()?.find(({ name }) => name === engine)?.hosts ?? [];
  const faults = hosts.flatMap(({ controllers }) => controllers.map(({ cause }) => cause?.code));
  const due = verdicts.filter(({ cause }) => !isHostCause(cause) || faults.includes(cause?.code));
  const fixes = new Map(due.flatMap(({ fix }) => (fix ? [[JSON.stringify(fix), fix] as const] : [])));
  return [...fixes].map(([key, fix]) => <FixBlock key={key} fix={fix} />);
}
