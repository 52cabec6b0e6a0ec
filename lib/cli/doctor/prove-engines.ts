import type { ProofRun } from "../../contract";
import { ADMIN } from "../../access/access";
import type { App } from "../../server/app";
import { loadImage } from "./load-image";
import type { DoctorReport, EngineReport } from "./report";

const CLEAR_LINE = "\r\x1b[K";

/** Progress goes to stderr: over itself on a terminal, and else a line for each step. */
function showProgress({ prover }: App): () => void {
  const { stderr } = process;
  let shown = "";
  const show = ({ engine, summary, proofs }: ProofRun): void => {
    const line = `Proving ${engine}: ${summary}`;
    if (line === shown || proofs.every(({ state }) => state === "finished")) return;
    shown = line;
    stderr.write(stderr.isTTY ? CLEAR_LINE + line : `${line}\n`);
  };
  prover.on("changed", show);
  return () => {
    prover.off("changed", show);
    if (stderr.isTTY) stderr.write(CLEAR_LINE);
  };
}

const isDisproved = ({ proofs }: ProofRun): boolean => proofs.some(({ result }) => result === "does-not-hold");

/** The run of the first host on which a limit does not hold, or else that of the last. */
async function proveHosts(app: App, { name: engine, hosts }: EngineReport, image?: string): Promise<ProofRun | null> {
  let run: ProofRun | null = null;
  for (const { name: host } of hosts) {
    const target = { engine, host, caller: ADMIN, image: image ?? (await loadImage(app, engine)) };
    const started = await app.prover.start(target);
    await started.finished;
    run = started.run;
    if (isDisproved(run)) break;
  }
  return run;
}

/** Adds proofs to a report. Engines take turns, since two may share a host's CPUs. */
export async function proveEngines(app: App, report: DoctorReport, image: string | undefined): Promise<DoctorReport> {
  const stopProgress = showProgress(app);
  const engines: EngineReport[] = [];
  try {
    for (const engine of report.engines) engines.push({ ...engine, proofRun: await proveHosts(app, engine, image) });
  } finally {
    stopProgress();
  }
  return { exitCode: engines.some(({ proofRun }) => proofRun && isDisproved(proofRun)) ? 1 : report.exitCode, engines };
}
