import { unescape } from "node:querystring";
import { Webhook as Signer } from "standardwebhooks";
import type { Dispatcher, Response } from "undici";
import type { WebhookAttempt } from "../contract";
import type { Webhook } from "../policy/policy";
import { VERSION } from "../util/version";

const TIMEOUT_MS = 10_000;
/** These fault the message itself, or say that the webhook is gone for good, so a retry would only hold up the next. */
const FINAL_STATUSES = [400, 410, 413, 422];
/** Slack's and Discord's words for a webhook that is gone. From others, a 403 or 404 may only be a deploy under way. */
const FINAL_REASONS = [
  ...["action_prohibited", "channel_not_found", "invalid_token", "no_service", "no_team", "team_disabled"],
  ...["posting_to_general_channel_denied", "Invalid Webhook Token", "Unknown Webhook"],
];
/** Slack's reason is the whole body, and Discord's is a `message`. Other text could repeat the URL, which is a secret. */
const REASON = /^([a-z_]{1,60})$|^\{\s*"message":\s*"([A-Za-z .]{1,60})"/;

export interface PostResult {
  attempt: WebhookAttempt;
  /** Null when there is nothing to try again; else the least time to wait. */
  retryAfterMs: number | null;
}

let dispatcher: Dispatcher | undefined;

function signedHeaders({ secret }: Webhook, id: string, body: string): Record<string, string> {
  const now = new Date();
  const headers = { "webhook-id": id, "webhook-timestamp": String(Math.floor(now.getTime() / 1000)) };
  return secret === null ? headers : { ...headers, "webhook-signature": new Signer(secret).sign(id, now, body) };
}

/** Node's own fetch ignores HTTPS_PROXY. The library is loaded for the first message, as most servers send none. */
async function send(hook: Webhook, id: string, body: string, signal: AbortSignal): Promise<Response> {
  const { EnvHttpProxyAgent, fetch } = await import("undici");
  // A receiver without TLS is on the operator's own network, which a proxy for the outside could not reach.
  dispatcher ??= new EnvHttpProxyAgent({ httpProxy: "", httpsProxy: proxyUrl() });
  const url = new URL(hook.url);
  const login = (url.username || url.password) && unescape(`${url.username}:${url.password}`);
  url.username = url.password = "";
  const headers = {
    ...signedHeaders(hook, id, body),
    "content-type": "application/json",
    "user-agent": `limitproof/${VERSION}`,
    ...(login && { authorization: `Basic ${Buffer.from(login).toString("base64")}` }),
  };
  return fetch(url, { method: "POST", headers, body, redirect: "manual", signal, dispatcher });
}

/** As curl reads it, a proxy with no scheme is plain HTTP. */
function proxyUrl(): string {
  const named = (process.env.https_proxy || process.env.HTTPS_PROXY || "").trim();
  return named === "" || named.includes("://") ? named : `http://${named}`;
}

/** Only the first chunk is read, since a receiver's body can be of any length. */
async function refusalOf({ body, ok }: Response): Promise<string | undefined> {
  const reader = (body as ReadableStream<Uint8Array> | null)?.getReader();
  const first = ok ? undefined : await reader?.read().catch(() => undefined);
  await reader?.cancel().catch(() => {});
  const [, slack, discord] = REASON.exec(new TextDecoder().decode(first?.value).trim()) ?? [];
  return slack ?? discord;
}

/** Only the error's code, since its message can hold the URL. */
function failureOf(error: unknown, url: string): string {
  const { code } = ((error as Error | undefined)?.cause ?? error ?? {}) as { code?: unknown };
  const hint = url.startsWith("https:") && proxyUrl() ? "; check HTTPS_PROXY and NO_PROXY" : "";
  return (typeof code === "string" ? `No answer (${code})` : "No answer") + hint;
}

/** One try, which never throws. A redirect is a failure: following it would hand the message to another host. */
export async function postWebhook(hook: Webhook, id: string, body: string, stop: AbortSignal): Promise<PostResult> {
  const at = new Date().toISOString();
  const request = new AbortController();
  const abort = (): void => request.abort();
  const timer = setTimeout(abort, TIMEOUT_MS);
  stop.addEventListener("abort", abort);
  try {
    const response = await send(hook, id, body, request.signal);
    const { ok, status, headers } = response;
    const reason = await refusalOf(response);
    const final = ok || FINAL_STATUSES.includes(status) || (status < 500 && FINAL_REASONS.includes(reason ?? ""));
    const attempt = { at, delivered: ok, detail: reason ? `HTTP ${status}: ${reason}` : `HTTP ${status}` };
    return { attempt, retryAfterMs: final ? null : (Number(headers.get("retry-after")) || 0) * 1000 };
  } catch (error) {
    const detail = request.signal.aborted ? `No answer in ${TIMEOUT_MS / 1000} s` : failureOf(error, hook.url);
    return { attempt: { at, delivered: false, detail }, retryAfterMs: 0 };
  } finally {
    clearTimeout(timer);
    stop.removeEventListener("abort", abort);
  }
}
