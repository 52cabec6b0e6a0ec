import { formatBytes, type ExecutionSummary } from "../../contract";
import { describeResult, formatCalled } from "../../present/egress";
import { markup, type Content } from "./markup";
import { code, status, table } from "./parts";

const COLUMNS = ["Host", "Result", "Requests", "Sent", "Received"];

/** The whole allow-list, and what was called through it. Null for an execution that had none. */
export function hostsSection({ egress, request: { limits } }: ExecutionSummary): Content {
  if (limits.network?.mode !== "allow") return null;
  const rows = egress.map((entry) => {
    const { allowed, requests, bytesOut, bytesIn } = entry;
    const figures = [requests, formatBytes(bytesOut), formatBytes(bytesIn)];
    return markup`<tr><td>${code(formatCalled(entry))}</td>
      <td>${allowed ? status("good", "Allowed") : status("plain", "Refused")} ${describeResult(entry)}</td>
      ${figures.map((figure) => markup`<td class="tight">${figure}</td>`)}</tr>`;
  });
  return [
    markup`<p class="muted">Its allow-list was ${code(limits.network.hosts.join(", "))}.${rows.length === 0 && " It called no host."}</p>`,
    rows.length > 0 && table("", COLUMNS, rows),
  ];
}
