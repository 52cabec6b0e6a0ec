import { ChevronLeft, ChevronRight, ListOrdered } from "lucide-react";
import type { ReactNode } from "react";
import { Button, ButtonLink } from "@/components/controls/button";
import { executionHref } from "@/components/format/execution-name";
import type { ExecutionSummary } from "@/lib/contract";
import { replHref, useSteps } from "./queries";

function Steps({ name, step, containerName }: { name: string; step: number; containerName: string }): ReactNode {
  const { data: steps = [] } = useSteps(containerName);
  const neighbours = [
    { label: "Previous step", icon: ChevronLeft, to: steps.findLast(({ repl }) => (repl?.step ?? 0) < step) },
    { label: "Next step", icon: ChevronRight, to: steps.find(({ repl }) => (repl?.step ?? 0) > step) },
  ];
  return (
    <nav aria-label="Steps" className="flex flex-wrap items-center gap-2 rounded-xl border bg-card py-2 pr-2 pl-4">
      <p className="mr-auto min-w-0 wrap-anywhere">
        <span className="font-semibold tabular-nums">
          Step {step} of {Math.max(step, steps.at(-1)?.repl?.step ?? 0)}
        </span>{" "}
        <span className="text-muted">in the REPL {name}</span>
      </p>
      {neighbours.map(({ label, icon, to }) =>
        to ? (
          <ButtonLink key={label} small icon={icon} aria-label={label} title={label} href={executionHref(to.id)} />
        ) : (
          <Button key={label} small icon={icon} aria-label={label} disabled />
        ),
      )}
      <ButtonLink small icon={ListOrdered} href={replHref(containerName)}>
        All steps
      </ButtonLink>
    </nav>
  );
}

/** Leads from one step's replay to the others of its interpreter. */
export function StepBar({ execution: { repl, containerName } }: { execution: ExecutionSummary }): ReactNode {
  return repl?.step && containerName ? <Steps name={repl.name} step={repl.step} containerName={containerName} /> : null;
}
