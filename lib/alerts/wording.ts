import { formatDuration, formatList, type Alert, type ChatFields, type WebhookMessage } from "../contract";
import { serviceHref, serviceTitle } from "../present/service-words";
import type { Change, Resolution } from "./alert-book";

/** Slack reads these three as markup, with which an image's name could mention a whole channel. */
const escaped = (text: string): string => text.replace(/[&<>]/g, (sign) => ENTITIES[sign] ?? sign);
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** A service's link shows this much of what led up to its alert. */
const LEAD_UP_MS = 30 * 60_000;
const DISCORD_MAX_CHARS = 2000;

/** The same words for Slack and for Discord, each of which ignores the other's fields. */
function chatFields(words: string): ChatFields {
  const fits = words.length <= DISCORD_MAX_CHARS;
  const content = fits ? words : `${words.slice(0, DISCORD_MAX_CHARS - 1).toWellFormed()}…`;
  return { text: escaped(words), content, allowed_mentions: { parse: [] } };
}

function limitsOf({ limits }: Alert): string {
  return `the ${formatList(limits)} ${limits.length === 1 ? "limit" : "limits"}`;
}

function firingTitle(alert: Alert): string {
  const { kind, engine, example, limits, service, cause } = alert;
  if (service)
    return `${serviceTitle(service)} on engine ${engine} ${cause.code === "down" ? "is down" : "needs attention"}`;
  if (kind === "storage-full") return "The data folder's disk is full";
  if (kind === "engine-unreachable") return `Engine ${engine} is unreachable`;
  if (!example) return `Engine ${engine} can no longer enforce ${limitsOf(alert)}`;
  const where = `${example.containerName ?? "a sandbox"} (${example.image})`;
  return `Not enforced on engine ${engine}: ${formatList(limits)}, first seen in ${where}`;
}

function resolvedTitle(alert: Alert, how: Resolution): string {
  const { kind, engine, example, service } = alert;
  if (kind === "storage-full") return "The data folder's disk has room again";
  if (how === "unwatched") return `Engine ${engine} is no longer watched`;
  if (service)
    return `${serviceTitle(service)} on engine ${engine} ${how === "gone" ? "was stopped or removed" : "is well again"}`;
  if (kind === "engine-unreachable") return `Engine ${engine} answers again`;
  if (how === "gone") return `No container of ${example?.image} runs without ${limitsOf(alert)} on engine ${engine}`;
  return `Engine ${engine} is no longer missing ${limitsOf(alert)}${example ? `, first seen in ${example.image}` : ""}`;
}

function pageOf({ engine, service, example, since }: Alert): string {
  if (service && engine)
    return serviceHref({ engine, ...service }, new Date(Date.parse(since) - LEAD_UP_MS).toISOString());
  return example ? `/executions/${example.executionId}` : "/host";
}

/** `baseUrl` is where people reach the dashboard. */
export function messageFor(change: Change, now: number, baseUrl: string): WebhookMessage {
  const { status, alert } = change;
  const { cause, fix, since } = alert;
  const link = baseUrl + pageOf(alert);
  const lines =
    change.status === "resolved"
      ? [`[limitproof] Resolved after ${formatDuration(now - Date.parse(since))}: ${resolvedTitle(alert, change.how)}.`]
      : [
          `[limitproof] ${firingTitle(alert)}.`,
          cause.message,
          fix && `Fix: ${fix.summary}`,
          fix?.commands.length && ["```", ...fix.commands, "```"].join("\n"),
          fix?.warning,
          link,
        ];
  return { ...chatFields(lines.filter(Boolean).join("\n")), at: new Date(now).toISOString(), status, alert };
}

export function testMessage(webhook: string, by: string): WebhookMessage {
  const words = `[limitproof] Test of the webhook ${webhook}, sent by ${by}.`;
  return { ...chatFields(words), at: new Date().toISOString(), status: "test", alert: null };
}
