import type { ReactNode } from "react";
import { useEngines } from "@/components/data/live";
import { FixBlock } from "@/components/verdicts/fix-block";
import { hostsFor, isHostCause, type ExecutionSummary, type Verdict } from "@/lib/contract";

interface FixesProps {
  execution: Pick<ExecutionSummary, "engine" | "host">;
  verdicts: readonly Verdict[];
}

/** Each fix once. A host's is left out once that host no longer has the fault. */
export function Fixes({ execution: { engine, host }, verdicts }: FixesProps): ReactNode {
  const hosts = hostsFor(useEngines()?.find(({ name }) => name === engine)?.hosts ?? [], host);
  const faults = hosts.flatMap(({ controllers }) => controllers.map(({ cause }) => cause?.code));
  const due = verdicts.filter(({ cause }) => !isHostCause(cause) || faults.includes(cause?.code));
  const fixes = new Map(due.flatMap(({ fix }) => (fix ? [[JSON.stringify(fix), fix] as const] : [])));
  return [...fixes].map(([key, fix]) => <FixBlock key={key} fix={fix} />);
}
