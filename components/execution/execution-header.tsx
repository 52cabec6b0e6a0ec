import { ChartLine, FileText, Gauge, GitCompareArrows, Pause, RotateCw, ScanSearch, Square } from "lucide-react";
import { useState, type ReactNode } from "react";
import { ActionError } from "@/components/controls/action-error";
import { Badge } from "@/components/controls/badge";
import { Button, ButtonLink } from "@/components/controls/button";
import { ConfirmDialog } from "@/components/controls/confirm-dialog";
import { PageHeader } from "@/components/controls/page-header";
import { api } from "@/components/data/api";
import { useLive } from "@/components/data/live";
import { useCan } from "@/components/data/session";
import { useAction } from "@/components/data/use-action";
import type { ReplayData } from "@/components/data/use-replay";
import { executionName } from "@/components/format/execution-name";
import { splitSummary } from "@/lib/present/summary";
import { formatInstant } from "@/components/format/time";
import { runAgainHref } from "@/components/run/search-params";
import { OutcomeBadge } from "@/components/verdicts/outcome-badge";
import { AssuranceBadge } from "@/components/verdicts/status-badge";
import { serviceHref } from "@/lib/present/service-words";
import { CompareDialog } from "./compare-dialog";
import { KillButton } from "./kill-button";
import { ThrottleDialog } from "./throttle-dialog";

export function ExecutionHeader({ replay: { execution, events } }: { replay: ReplayData }): ReactNode {
  const { id, sandboxId, kind, state, summary, request, engine, caller, startedAt, verdicts } = execution;
  const [dialog, setDialog] = useState<"compare" | "stop" | "throttle" | null>(null);
  const close = (): void => setDialog(null);
  const kill = useAction(() => api.killExecution(id));
  const stop = useAction(() => api.stopSandbox(sandboxId ?? ""));
  // One that ignores SIGTERM runs on until the engine loses patience.
  const stopping = stop.pending || (!stop.error && events.some(({ type }) => type === "stop"));
  const verify = useAction(() => api.verifySandbox(sandboxId ?? ""));
  const paused = useLive(({ sandboxes }) => sandboxes.get(sandboxId ?? "")?.paused);
  const service = useLive(({ sandboxes }) => sandboxes.get(sandboxId ?? "")?.service);
  const ours = useCan("run") && kind === "managed";
  const control = useCan("admin") && state === "running";
  const blind = verdicts.some(
    ({ status, evidence }) => status === "unverified" || evidence.some(({ inside }) => inside),
  );

  const actions = (
    <>
      {service && (
        <ButtonLink icon={ChartLine} href={serviceHref({ engine, ...service })}>
          History and log
        </ButtonLink>
      )}
      {control && kind === "observed" && blind && (
        <Button
          icon={ScanSearch}
          title="Runs a short read-only command in the container"
          busy={verify.pending}
          onClick={() => verify.run()}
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
        <Button icon={Square} busy={stop.pending} onClick={() => setDialog("stop")}>
          Stop…
        </Button>
      )}
      {ours && state !== "finished" && <KillButton action={kill} />}
      {ours && state === "finished" && (
        <ButtonLink icon={RotateCw} href={runAgainHref(id)}>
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
      <PageHeader
        title={
          titled
            ? `${name} is ${stopping ? "stopping" : paused ? "paused" : "running"}`
            : splitSummary(summary).headline
        }
        actions={actions}
      >
        <div className="mt-2 flex flex-wrap items-center gap-x-2 gap-y-1">
          {paused ? <Badge icon={Pause}>Paused</Badge> : <OutcomeBadge execution={execution} />}
          <AssuranceBadge execution={execution} />
          <span className="sm:ml-1 line-clamp-2 text-xs wrap-anywhere">
            {[...about, formatInstant(startedAt ?? execution.createdAt)].filter(Boolean).join(" · ")}
          </span>
        </div>
      </PageHeader>
      <ActionError title="It was not killed" action={kill} />
      <ActionError title="It was not stopped" action={stop} />
      <ActionError title="It could not be verified from inside" action={verify} />
      {dialog === "compare" && <CompareDialog execution={execution} onClose={close} />}
      {dialog === "throttle" && <ThrottleDialog execution={execution} onClose={close} />}
      {dialog === "stop" && (
        <ConfirmDialog
          verb="Stop"
          name={name}
          act={() => {
            close();
            stop.run();
          }}
          onClose={close}
        >
          limitproof did not start this container, and cannot start it again.
        </ConfirmDialog>
      )}
    </>
  );
}
