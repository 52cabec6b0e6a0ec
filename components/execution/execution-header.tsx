import { useMutation } from "@tanstack/react-query";
import { FileText, Gauge, GitCompareArrows, RotateCw, ScanSearch, Square } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button, ButtonLink } from "@/components/controls/button";
import { ErrorNotice } from "@/components/controls/notice";
import { PageHeader } from "@/components/controls/page-header";
import { api } from "@/components/data/api";
import { useCan } from "@/components/data/session";
import { executionName } from "@/components/format/execution-name";
import { splitSummary } from "@/lib/present/summary";
import { formatInstant } from "@/components/format/time";
import { OutcomeBadge } from "@/components/verdicts/outcome-badge";
import { AssuranceBadge } from "@/components/verdicts/status-badge";
import type { ExecutionSummary } from "@/lib/contract";
import { CompareDialog } from "./compare-dialog";
import { StopDialog } from "./stop-dialog";
import { ThrottleDialog } from "./throttle-dialog";

const DIALOGS = { compare: CompareDialog, stop: StopDialog, throttle: ThrottleDialog };

export function ExecutionHeader({ execution }: { execution: ExecutionSummary }): ReactNode {
  const { id, sandboxId, kind, state, summary, request, engine, caller, startedAt, verdicts } = execution;
  const [dialog, setDialog] = useState<keyof typeof DIALOGS | null>(null);
  const kill = useMutation({ mutationFn: () => api.killExecution(id) });
  const verify = useMutation({ mutationFn: () => api.verifySandbox(sandboxId ?? "") });
  const ours = useCan("run") && kind === "managed";
  const control = useCan("admin") && state === "running";
  const blind = verdicts.some(
    ({ status, evidence }) => status === "unverified" || evidence.some(({ inside }) => inside),
  );
  const OpenDialog = dialog && DIALOGS[dialog];

  const actions = (
    <>
      {control && kind === "observed" && blind && (
        <Button
          icon={ScanSearch}
          title="Runs a short read-only command in the container"
          busy={verify.isPending}
          onClick={() => verify.mutate()}
        >
          Verify from inside
        </Button>
      )}
      {control && (
        <Button icon={Gauge} onClick={() => setDialog("throttle")}>
          Throttle…
        </Button>
      )}
      {control && kind === "observed" && (
        <Button icon={Square} onClick={() => setDialog("stop")}>
          Stop…
        </Button>
      )}
      {ours && state !== "finished" && (
        <Button icon={Square} busy={kill.isPending} onClick={() => kill.mutate()}>
          Kill
        </Button>
      )}
      {ours && state === "finished" && (
        <ButtonLink icon={RotateCw} href={`/run?from=${encodeURIComponent(id)}`}>
          Run again
        </ButtonLink>
      )}
      {startedAt && (
        <Button icon={GitCompareArrows} onClick={() => setDialog("compare")}>
          Compare with…
        </Button>
      )}
      <ButtonLink icon={FileText} href={api.reportUrl(id)} download>
        Report
      </ButtonLink>
    </>
  );
  const name = executionName(execution);
  const titled = kind === "observed" && state === "running";
  const about = [!titled && name, request.image, `on ${engine}`, caller && `by ${caller}`];
  return (
    <>
      <PageHeader title={titled ? `${name} is running` : splitSummary(summary).headline} actions={actions}>
        <div className="mt-2 flex flex-wrap items-center gap-x-2 gap-y-1">
          <OutcomeBadge execution={execution} />
          <AssuranceBadge execution={execution} />
          <span className="sm:ml-1 line-clamp-2 text-xs wrap-anywhere">
            {[...about, formatInstant(startedAt ?? execution.createdAt)].filter(Boolean).join(" · ")}
          </span>
        </div>
      </PageHeader>
      <ErrorNotice title="It was not killed" error={kill.error} />
      <ErrorNotice title="It could not be verified from inside" error={verify.error} />
      {OpenDialog && <OpenDialog execution={execution} onClose={() => setDialog(null)} />}
    </>
  );
}
