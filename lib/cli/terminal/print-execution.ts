import {
  commandLine,
  formatBytes,
  formatDuration,
  formatReading,
  LIMITS,
  plural,
  type Execution,
  type Verdict,
} from "../../contract";
import { valuesOf } from "../../present/models/account";
import { describeUnwatched, formatAsks, PARTIAL_TOTALS, remarksOn } from "../../present/verdict-words";
import { reveal, revealLine } from "../../reports/reveal";
import { fixLines } from "./fix-lines";
import { printLines } from "./lines";
import { localTime } from "./local-time";
import { ASSURANCE_STYLES, paint, verdictStyle } from "./paint";
import { printTable, type Cell } from "./print-table";

const FACT_CHARS = 1000;

function verdictRow(verdict: Verdict): Cell[] {
  const { limit, status, everNotEnforced, recorded, effective } = verdict;
  const text = everNotEnforced && status !== "not-enforced" ? `${status}, not always` : status;
  const readings = [recorded, effective].map((reading) => formatReading(limit, reading));
  return [LIMITS[limit].title, { text, style: verdictStyle(verdict) }, formatAsks(verdict), ...readings];
}

function usageLine({ usage }: Execution): string {
  const parts = [
    usage.cpuMs !== null && `${formatDuration(usage.cpuMs)} of CPU`,
    usage.throttledMs && `throttled for ${formatDuration(usage.throttledMs)}`,
    usage.peakMemoryBytes !== null && `peak memory ${formatBytes(usage.peakMemoryBytes)}`,
    usage.peakPids !== null && `peak ${plural(usage.peakPids, "PID")}`,
  ];
  const text = parts.filter(Boolean).join(", ");
  return text && usage.partial ? `${text} (${PARTIAL_TOTALS})` : text;
}

function section(title: string, lines: string[], indent = ""): void {
  if (lines.length === 0) return;
  console.log(`\n${paint("bold", title)}`);
  console.log(lines.map((line) => indent + reveal(line)).join("\n"));
}

/** Behind a bar, so that no line of the program's can pass for one of limitproof's. */
function quote(title: string, text: string | null): void {
  section(title, text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [], "| ");
}

export function printExecution(execution: Execution, siteUrl: string): void {
  const { id, request, verdicts, assurance, artifacts, artifactsOmitted, workspaceNotSaved } = execution;
  console.log(`${paint("bold", revealLine(execution.summary, FACT_CHARS))}\n`);
  const facts = {
    Limits: assurance,
    Unwatched: execution.unwatchedMs > 0 && describeUnwatched(execution.unwatchedMs),
    Created: localTime(execution.createdAt),
    Caller: execution.caller,
    Container: execution.containerName,
    Engine: execution.engine,
    Image: request.image,
    Profile: request.profile,
    Workspace: request.workspace,
    REPL: execution.repl && `${execution.repl.name}, step ${execution.repl.step}`,
    Labels: Object.entries(request.labels)
      .map((pair) => pair.join("="))
      .join(", "),
    Usage: usageLine(execution),
    Replay: `${siteUrl}/executions/${id}`,
  };
  for (const [name, value] of Object.entries(facts)) {
    const style = name === "Limits" ? ASSURANCE_STYLES[assurance] : undefined;
    if (value) console.log(paint("dim", name.padEnd(11)) + paint(style, revealLine(value, FACT_CHARS)));
  }

  if (verdicts.length > 0) {
    console.log();
    printTable(["LIMIT", "STATUS", "ASKED", "RECORDED", "EFFECTIVE"], verdicts.map(verdictRow));
  }
  const doubts = verdicts.filter(({ flagged, status }) => flagged || status === "unverified");
  section("Needs a look", [
    ...doubts.map(({ limit, summary }) => `${LIMITS[limit].title}: ${summary}`),
    ...remarksOn(verdicts).map(({ text }) => text),
  ]);
  const fix = execution.fix ?? doubts.find((verdict) => verdict.fix)?.fix;
  if (fix) printLines(["", ...fixLines(fix)]);
  const files = artifacts.map(({ path, sizeBytes }) => `${path} (${formatBytes(sizeBytes)})`);
  const notes = [artifactsOmitted, workspaceNotSaved].flatMap((cause) => cause?.message ?? []);
  section(
    "Files",
    [...files, ...notes].map((line) => revealLine(line, FACT_CHARS)),
    "  ",
  );
  quote("Code", request.code);
  quote("Command", request.command && commandLine(request.command));
  quote("stdout", execution.stdout);
  quote("stderr", execution.stderr);
  quote("Value", valuesOf(execution));
}
