import { formatBytes, plural, type ExecutionSummary } from "../../contract";
import { describeResult, formatCalled } from "../../present/egress";
import { markup, type Content } from "./markup";
import { code, status, table } from "./parts";

/** The whole allow-list, and what was called through it. Null for an execution that had none. */
export function hostsSection({ egress, request: { limits } }: ExecutionSummary): Content {
  if (limits.network?.mode !== "allow") return null;
  const rows = egress.map((entry) => {
    const { allowed, requests, bytesOut, bytesIn } = entry;
    const bytes = allowed && `, ${formatBytes(bytesOut)} sent, ${formatBytes(bytesIn)} received`;
    return markup`<tr><td>${code(formatCalled(entry))}</td>
      <td>${allowed ? status("good", "Allowed") : status("plain", "Refused")} <span class="muted">${describeResult(entry)}</span></td>
      <td>${plural(requests, "request")}${bytes}</td></tr>`;
  });
  return [
    markup`<p class="muted">Its allow-list was ${code(limits.network.hosts.join(", "))}.${rows.length === 0 && " It called no host."}</p>`,
    rows.length > 0 && table("", ["Host", "Result", "Traffic"], rows),
  ];
}
