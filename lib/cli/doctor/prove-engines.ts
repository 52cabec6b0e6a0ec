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

/** Adds proofs to a report. Engines take turns, since two may share a host's CPUs. */
export async function proveEngines(app: App, report: DoctorReport, image: string | undefined): Promise<DoctorReport> {
  const stopProgress = showProgress(app);
  const engines: EngineReport[] = [];
  try {
    for (const engine of report.engines) {
      const { name, reachable } = engine;
      const target = reachable && { engine: name, caller: ADMIN, image: image ?? (await loadImage(app, name)) };
      const started = target ? await app.prover.start(target) : null;
      await started?.finished;
      engines.push({ ...engine, proofRun: started?.run ?? null });
    }
  } finally {
    stopProgress();
  }
  const disproved = engines.some(({ proofRun }) => proofRun?.proofs.some(({ result }) => result === "does-not-hold"));
  return { exitCode: disproved ? 1 : report.exitCode, engines };
}
