import type { Command } from "commander";
import { assuranceOf, everFailed, formatBytes, type LimitName, type Sandbox, type Service } from "../../contract";
import { serviceTitle } from "../../present/service-words";
import { remarksOn, type Remark } from "../../present/verdict-words";
import { remoteCommand, withServer, type RemoteFlags } from "../remote/remote-command";
import { ASSURANCE_STYLES } from "../terminal/paint";
import { printJson } from "../terminal/print-json";
import { printTable, type Cell } from "../terminal/print-table";

const REMARKS: Record<Remark["kind"], string> = {
  frozen: "frozen",
  "host-access": "reaches the host",
  dropped: "engine drops limits",
};

/** Use, and the limit only where the kernel is known to hold it. */
function gauge({ verdicts }: Sandbox, limit: LimitName, used: number | null, format: (n: number) => string): string {
  const verdict = verdicts.find((each) => each.limit === limit);
  const held = verdict?.status === "enforced" && verdict.effective.kind === "value" && verdict.effective.value;
  return (used === null ? "-" : format(used)) + (typeof held === "number" ? ` / ${format(held)}` : "");
}

function row(sandbox: Sandbox): Cell[] {
  const { sample, verdicts } = sandbox;
  const assurance = assuranceOf(verdicts, []);
  const failed = verdicts.filter(everFailed).map(({ limit }) => limit);
  const remarks = remarksOn(verdicts).map(({ kind }) => REMARKS[kind]);
  const limits = [
    failed.length > 0 ? `flagged: ${failed.join()}` : assurance,
    ...remarks,
    ...(sandbox.paused ? ["paused"] : []),
  ].join("; ");
  const cores = sample?.cpuPercent == null ? null : sample.cpuPercent / 100;
  return [
    sandbox.activeExecutionIds[0] ?? null,
    sandbox.name,
    sandbox.engine,
    gauge(sandbox, "cpu", cores, (count) => `${Math.round(count * 100)}%`),
    gauge(sandbox, "memory", sample?.memoryBytes ?? null, formatBytes),
    gauge(sandbox, "pids", sample?.pids ?? null, String),
    { text: limits, style: ASSURANCE_STYLES[assurance] },
    sandbox.image,
  ];
}

function printAttention(sick: Service[]): void {
  console.log();
  printTable(
    ["SERVICE", "ENGINE", "ATTENTION", "WHY"],
    sick.flatMap((service) =>
      service.attention.map(({ kind, summary }): Cell[] => [
        serviceTitle(service),
        service.engine,
        { text: kind, style: "yellow" },
        summary,
      ]),
    ),
  );
}

export function psCommand(): Command {
  return remoteCommand(
    "ps",
    "list running containers, flagged ones first, and the services that need attention",
    "the list",
  ).action((flags: RemoteFlags) =>
    withServer(flags, async ({ client }) => {
      const [sandboxes, services, engines] = await Promise.all([
        client.listSandboxes(),
        client.listServices(),
        client.listEngines(),
      ]);
      const sick = services.filter(({ attention }) => attention.length > 0);
      const isSick = ({ id }: Sandbox): number => Number(sick.some(({ sandboxIds }) => sandboxIds.includes(id)));
      const items = sandboxes.toSorted((a, b) => Number(b.flagged) - Number(a.flagged) || isSick(b) - isSick(a));
      if (flags.json) printJson({ items, services });
      else printTable(["EXECUTION", "NAME", "ENGINE", "CPU", "MEMORY", "PIDS", "LIMITS", "IMAGE"], items.map(row));
      if (!flags.json && sick.length > 0) printAttention(sick);
      for (const { name } of engines.filter(({ reachable }) => !reachable)) {
        console.error(`limitproof: engine ${name} does not answer, so this list may lack its containers`);
      }
    }),
  );
}
