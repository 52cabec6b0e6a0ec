import { createHmac } from "node:crypto";
import { unescape } from "node:querystring";
import type { WebhookAttempt } from "../contract";
import type { Webhook } from "../policy/policy";
import { VERSION } from "../util/version";

const TIMEOUT_MS = 10_000;
/** These fault the message itself, so sending it again would only hold up the next. */
const MESSAGE_REFUSED = [400, 413, 422];

export interface PostResult {
  attempt: WebhookAttempt;
  /** Null when there is nothing to try again; else the least time to wait. */
  retryAfterMs: number | null;
}

/** As the Standard Webhooks specification has it, so that its libraries can verify a message. */
function signedHeaders({ secret }: Webhook, id: string, body: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers = { "webhook-id": id, "webhook-timestamp": timestamp };
  if (secret === null) return headers;
  const key = secret.startsWith("whsec_") ? Buffer.from(secret.slice("whsec_".length), "base64") : secret;
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return { ...headers, "webhook-signature": `v1,${signature}` };
}

/** Only the error's code, since its message can hold the URL. */
function reasonOf(error: unknown): string {
  const { code } = ((error as Error | undefined)?.cause ?? {}) as { code?: unknown };
  return typeof code === "string" ? `No answer (${code})` : "No answer";
}

/** One try, which never throws. A redirect is a failure: following it would hand the message to another host. */
export async function postWebhook(hook: Webhook, id: string, body: string, stop: AbortSignal): Promise<PostResult> {
  const url = new URL(hook.url);
  const headers = new Headers(signedHeaders(hook, id, body));
  headers.set("content-type", "application/json");
  headers.set("user-agent", `limitproof/${VERSION}`);
  if (url.username || url.password) {
    headers.set(
      "authorization",
      `Basic ${Buffer.from(unescape(`${url.username}:${url.password}`)).toString("base64")}`,
    );
    url.username = url.password = "";
  }

  const at = new Date().toISOString();
  const request = new AbortController();
  const abort = (): void => request.abort();
  const timer = setTimeout(abort, TIMEOUT_MS);
  stop.addEventListener("abort", abort);
  try {
    const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal: request.signal });
    await response.body?.cancel().catch(() => {});
    const { ok, status } = response;
    const askedMs = (Number(response.headers.get("retry-after")) || 0) * 1000;
    const attempt = { at, delivered: ok, detail: `HTTP ${status}` };
    return { attempt, retryAfterMs: ok || MESSAGE_REFUSED.includes(status) ? null : askedMs };
  } catch (error) {
    const detail = request.signal.aborted ? `No answer in ${TIMEOUT_MS / 1000} s` : reasonOf(error);
    return { attempt: { at, delivered: false, detail }, retryAfterMs: 0 };
  } finally {
    clearTimeout(timer);
    stop.removeEventListener("abort", abort);
  }
}
