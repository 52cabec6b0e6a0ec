import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { FlaskConical } from "lucide-react";
import type { ReactNode } from "react";
import { ActionError } from "@/components/controls/action-error";
import { Button } from "@/components/controls/button";
import { Card } from "@/components/controls/card";
import { ErrorNotice } from "@/components/controls/notice";
import { api, queryClient } from "@/components/data/api";
import { useCan } from "@/components/data/session";
import { useAction } from "@/components/data/use-action";
import { useLiveRefresh } from "@/components/data/use-live-refresh";
import { formatTime } from "@/components/format/time";
import { FixBlock } from "@/components/verdicts/fix-block";
import { ApiError } from "@/lib/client";
import { factsOn, hostsFor, plural, type EngineView, type Host, type ProofRun } from "@/lib/contract";
import { describeEngine } from "@/lib/present/describe-engine";
import { PROOF_COLUMNS, ProofRow } from "./proof-row";

const POLL_MS = 500;

const statuses = (host: Host): string => host.controllers.map(({ name, status }) => name + status).join();

/** A proof speaks for the host as it was. */
function isOutdated(run: ProofRun, { facts, hosts }: EngineView): boolean {
  if (!facts || hosts.length === 0) return false;
  const host = hosts.find(({ name }) => name === run.host.name);
  return (
    !host ||
    describeEngine(factsOn(facts, host)) !== describeEngine(run.engineFacts) ||
    statuses(host) !== statuses(run.host)
  );
}

function Results({ run, engine }: { run: ProofRun; engine: EngineView }): ReactNode {
  const done = run.proofs.filter(({ state }) => state === "finished").length;
  // The diagnosis above already shows the fixes that are the host's.
  const shown = new Set(engine.hosts.flatMap((host) => host.controllers.map(({ fix }) => fix?.summary)));
  const fix = run.proofs.find((proof) => proof.fix && !shown.has(proof.fix.summary))?.fix;
  const outdated = isOutdated(run, engine);
  const causes = run.proofs.flatMap(({ result, cause }) => (result === "inconclusive" && cause?.message) || []);
  const shared = [...new Set(causes.filter((cause, index) => causes.indexOf(cause) < index))];
  return (
    <>
      <div
        role="progressbar"
        aria-label="Proofs done"
        aria-valuenow={done}
        aria-valuemax={run.proofs.length}
        className={clsx("h-0.5 bg-accent transition-[width]", run.state === "finished" && "invisible")}
        style={{ width: `${(100 * done) / run.proofs.length}%` }}
      />
      {outdated && (
        <p className="px-4 pt-2 font-medium text-warn">
          This engine has changed since these proofs ran. Prove it again.
        </p>
      )}
      {shared.map((cause) => (
        <p key={cause} className="px-4 pt-2 wrap-anywhere">
          <span className="font-medium text-warn">
            {plural(causes.filter((each) => each === cause).length, "proof")} could not be judged.
          </span>{" "}
          {cause}
        </p>
      ))}
      <div aria-hidden className={clsx(PROOF_COLUMNS, "py-2 text-xs font-medium text-muted max-md:hidden")}>
        <span>Limit and load</span>
        <span>Result</span>
        <span>Without the limit</span>
        <span>With it</span>
      </div>
      <ul className="max-md:*:first:border-t-0">
        {run.proofs.map((proof) => (
          <ProofRow key={proof.limit} proof={proof} causeTold={shared.includes(proof.cause?.message ?? "")} />
        ))}
      </ul>
      {fix && !outdated && (
        <div className="border-t p-4">
          <FixBlock fix={fix} />
        </div>
      )}
      <p className="border-t px-4 py-2.5 text-xs wrap-anywhere text-muted">
        Started at {formatTime(run.createdAt)} by {run.caller}, on {run.host.name} with{" "}
        {describeEngine(run.engineFacts)}.
      </p>
    </>
  );
}

/** The engine's latest proofs, unless they are another host's, and the button that runs them on this one. */
export function ProofsCard({ engine, host }: { engine: EngineView; host: Host | undefined }): ReactNode {
  const queryKey = ["proofs", engine.name];
  const { data: latest, error } = useQuery({
    queryKey,
    queryFn: async ({ signal }) =>
      (await api.listProofRuns({ engine: engine.name, limit: 1 }, { signal })).items[0] ?? null,
    refetchInterval: ({ state }) => state.data?.state === "running" && POLL_MS,
    staleTime: 0,
  });
  // The stream tells of a proof's executions, and so of a run that someone else started, but not of its results.
  useLiveRefresh(queryKey, ({ type }) => type === "execution", 3000);
  const prove = useAction(
    () => api.prove({ engine: engine.name, host: host?.name, wait: false }),
    (started) => queryClient.setQueryData(queryKey, started),
  );
  const isAdmin = useCan("admin");
  const run = latest && (!host || hostsFor(engine.hosts, latest.host.name).includes(host)) ? latest : null;
  if (!engine.reachable && !run) return null;

  const button = isAdmin && engine.reachable && (
    <Button
      small
      variant="primary"
      icon={FlaskConical}
      busy={prove.pending || latest?.state === "running"}
      onClick={() => prove.run()}
    >
      Prove this {engine.hosts.length > 1 ? "host" : "engine"}
    </Button>
  );
  return (
    <>
      {/* A run that another tab has started is no failure. */}
      {!(prove.error instanceof ApiError && prove.error.code === "conflict") && (
        <ActionError title="The proofs could not start" action={prove} />
      )}
      <ErrorNotice title="The proofs could not be read" error={latest === undefined ? error : null} />
      <Card title="Proofs under load" note={<span role="status">{run?.summary}</span>} actions={button}>
        {run ? (
          <Results run={run} engine={engine} />
        ) : (
          <p className="px-4 py-3 text-muted">
            A proof runs a small load twice: it must succeed without a limit, and be stopped with it. The set takes
            under half a minute, and does no harm where nothing is enforced. {!isAdmin && "An admin can start it."}
          </p>
        )}
      </Card>
    </>
  );
}
