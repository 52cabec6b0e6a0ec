import { ADMIN } from "../../access/access";
import { executionRequestSchema, parseInput, type ParsedRequest } from "../../contract";
import type { EngineLink } from "../../monitor/engine-link";
import { applyPolicy } from "../../policy/apply-policy";
import type { App } from "../../server/app";
import { firstImageOf } from "./load-image";
import { checkFromDiagnosis, checkFromSandbox, reportOn } from "./report";
import type { DoctorReport, EngineReport, StrictCheck } from "./report";

interface ExamineOptions {
  /** Every engine when absent. */
  names?: string[];
  image?: string;
}

/** Diagnoses each engine, and tries the strict profile on its hosts until one fails. */
export async function examine(app: App, { names, image }: ExamineOptions): Promise<DoctorReport> {
  const request = parseInput(executionRequestSchema, { command: "true", language: "shell", image });
  const chosen = (): EngineLink[] => names?.map((name) => app.fleet.get(name, "invalid-request")) ?? app.fleet.list();
  await Promise.all(chosen().map(({ settled }) => settled));
  // Chosen again, since two names may have turned out to be one engine.
  const engines = [...new Set(chosen())].map(async (link): Promise<EngineReport> => {
    await link.settled;
    // An engine that goes away meanwhile is reported as one that does not answer.
    const strict = await checkStrict(app, link, request).catch((error: unknown) => {
      if (link.connection) throw error;
      return null;
    });
    const { idleSandboxes, ...view } = app.fleet.view(link);
    return { ...view, strict: view.reachable ? strict : null };
  });
  return reportOn(await Promise.all(engines));
}

async function checkStrict(app: App, link: EngineLink, request: ParsedRequest): Promise<StrictCheck | null> {
  const connection = link.require();
  const decision = applyPolicy(app.policy, request, null);
  const image = request.image ?? (await firstImageOf(connection.engine, decision.profile.images.shell));
  if (!image) return checkFromDiagnosis(connection.hosts, decision.profile);

  const submission = { request: { ...request, engine: link.name, image }, caller: ADMIN, decision };
  let check: StrictCheck | null = null;
  for (const { name: host } of connection.hosts) {
    check = checkFromSandbox(await (await app.runner.submit({ ...submission, host })).finished);
    if (!check.enforceable) break;
  }
  // The image may be the first with which a remote host can be read.
  if (connection.hosts.some(({ readFrom }) => readFrom === "engine")) await link.recheck();
  return check;
}
