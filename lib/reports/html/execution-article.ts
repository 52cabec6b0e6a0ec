import {
  everFailed,
  formatDuration,
  formatList,
  LIMITS,
  plural,
  type ExecutionSummary,
  type ExportedExecution,
  type Verdict,
} from "../../contract";
import { describeEngine } from "../../present/describe-engine";
import { describeUnwatched, remarksOn } from "../../present/verdict-words";
import { formatInstant } from "../wording";
import { hostsSection } from "./hosts";
import { markup, type Content, type Markup } from "./markup";
import { ASSURANCES, banner, code, facts, heading } from "./parts";
import { programSections } from "./program";
import { timeline } from "./timeline";
import { usageCharts } from "./usage-charts";
import { evidenceTable, fixNote, verdictTable } from "./verdicts";

/** Whether the limits held, in a sentence or two. */
function conclusion({ verdicts, assurance, request, state, unwatchedMs }: ExecutionSummary): string {
  if (assurance === "pending") return "It had not started when this was written.";
  if (assurance === "not-run") return "The code was never released into a sandbox.";
  const list = (lead: string, test: (verdict: Verdict) => boolean): string | false => {
    const titles = verdicts.filter(test).map(({ limit }) => LIMITS[limit].title);
    return titles.length > 0 && `${lead}: ${formatList(titles)}.`;
  };
  const held = verdicts.filter((verdict) => verdict.status === "enforced" && !everFailed(verdict));
  const sentences = [
    list("Did not hold", everFailed),
    list("Waived by the caller", (verdict) => everFailed(verdict) && request.allowUnenforced.includes(verdict.limit)),
    list("Could not be verified", (verdict) => verdict.status === "unverified"),
    `${plural(held.length, "limit was", "limits were")} enforced.`,
    ...remarksOn(verdicts).map(({ text }) => text),
    unwatchedMs > 0 && describeUnwatched(unwatchedMs),
    state === "running" && "It was still running when this was written.",
  ];
  return sentences.filter(Boolean).join(" ");
}

function identity(execution: ExecutionSummary): Markup {
  const { request, engineFacts: engine, kind, repl, startedAt, finishedAt } = execution;
  const labels = Object.entries(request.labels).map(([name, value]) => markup`<div>${code(`${name}=${value}`)}</div>`);
  return facts([
    ["Execution", code(execution.id)],
    kind === "managed" ? ["Caller", execution.caller] : ["Started by", "Something else; observed"],
    startedAt ? ["Started", formatInstant(startedAt)] : ["Requested", formatInstant(execution.createdAt)],
    ["Finished", finishedAt ? formatInstant(finishedAt) : "Not yet"],
    ["Engine", [execution.engine, engine && `: ${describeEngine(engine)}`], "wide"],
    ["Host", engine && `${engine.hostName}: ${engine.operatingSystem}`, "wide"],
    ["Image", [request.image, markup`<div class="muted">${code(execution.imageId)}</div>`], "wide"],
    [
      "Container",
      execution.containerId && [
        execution.containerName,
        markup`<div class="muted">${code(execution.containerId)}</div>`,
      ],
      "wide",
    ],
    ["Code, SHA-256", code(execution.codeSha256), "wide"],
    ["Profile", request.profile],
    ["Time limit", request.timeoutMs !== null && formatDuration(request.timeoutMs)],
    ["Runtime", request.runtime],
    ["Workspace", request.workspace],
    ["REPL", repl && (repl.step > 0 ? `${repl.name}, step ${repl.step}` : repl.name)],
    ["Environment, names only", code(request.env.join(" ")), "wide"],
    ["Labels", labels.length > 0 && labels, "wide"],
  ]);
}

/** `listed` is for one of many in a report, which sits a level lower and keeps its evidence folded. */
export function executionArticle(execution: ExportedExecution, listed: boolean): Markup {
  const { id, summary, assurance, fix, verdicts, events, startedAt } = execution;
  const level = listed ? 3 : 2;
  const section = (title: string, content: Content): Content => (content ? [heading(level, title), content] : null);
  const earlier = events.flatMap(({ type, data }) => (type === "verdict" ? [data.before, data.after] : []));
  const evidence = markup`<details${!listed && " open"}><summary class="heading">Raw evidence</summary>
    ${evidenceTable([...verdicts, ...earlier])}</details>`;

  return markup`<article id="execution-${id}" class="${listed && "listed"}">${[
    heading(level - 1, summary, "title"),
    banner(...ASSURANCES[assurance], [conclusion(execution), fixNote(fix)]),
    identity(execution),
    section("Use", startedAt && usageCharts(execution, startedAt)),
    section("Verdicts", verdicts.length > 0 && verdictTable(verdicts, fix)),
    section("Hosts", hostsSection(execution)),
    section("Events", timeline(events)),
    programSections(execution, level),
    verdicts.length > 0 && evidence,
  ]}</article>`;
}
