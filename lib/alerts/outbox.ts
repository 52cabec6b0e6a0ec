import { setTimeout as sleep } from "node:timers/promises";
import type { WebhookAttempt, WebhookMessage, WebhookView } from "../contract";
import type { Webhook } from "../policy/policy";
import type { Delivery } from "../store/alert-store";
import type { Logger } from "../util/logger";
import { newId } from "../util/new-id";
import { postWebhook, type PostResult } from "./post-webhook";

const RETRY = { firstMs: 1000, longestMs: 5 * 60_000, forMs: 3 * 24 * 60 * 60_000 };
const MAX_PENDING = 500;

/** One webhook's messages. They go in order, so that "resolved" never overtakes what it resolves. */
export class Outbox {
  private lastAttempt: WebhookAttempt | null = null;
  private readonly stopped = new AbortController();
  private waiting = new AbortController();
  private sending: Promise<void> | null = null;

  constructor(
    private readonly hook: Webhook,
    readonly pending: Delivery[],
    private readonly log: Logger,
  ) {}

  view(): WebhookView {
    const { name, url, secret } = this.hook;
    const { pending, lastAttempt } = this;
    return { name, origin: new URL(url).origin, signed: secret !== null, pending: pending.length, lastAttempt };
  }

  add(message: WebhookMessage): void {
    const { name: webhook } = this.hook;
    this.pending.push({ messageId: newId(), webhook, body: JSON.stringify(message), createdAt: new Date() });
    if (this.pending.length > MAX_PENDING) this.drop(this.pending[0], "too many wait");
  }

  /** Starts on what is pending, unless that is under way. */
  send(): void {
    if (this.pending.length > 0) this.sending ??= this.sendAll().finally(() => (this.sending = null));
  }

  /** Sends one message now, once. If it arrives, those that wait for a retry follow at once. */
  async test(message: WebhookMessage): Promise<WebhookAttempt> {
    const { attempt } = await this.post(newId(), JSON.stringify(message));
    if (attempt.delivered) this.waiting.abort();
    return attempt;
  }

  async close(): Promise<void> {
    this.stopped.abort();
    this.waiting.abort();
    await this.sending;
  }

  private async sendAll(): Promise<void> {
    let failures = 0;
    for (let next = this.pending[0]; next && !this.stopped.signal.aborted; next = this.pending[0]) {
      const { attempt, retryAfterMs } = await this.post(next.messageId, next.body);
      if (attempt.delivered) this.remove(next);
      else if (this.stopped.signal.aborted) return;
      else if (retryAfterMs === null) this.drop(next, attempt.detail);
      else if (Date.now() - next.createdAt.getTime() > RETRY.forMs) this.drop(next, "tried for three days");
      else await this.wait(Math.max(retryAfterMs, RETRY.firstMs * 2 ** failures));
      failures = attempt.delivered ? 0 : failures + 1;
    }
  }

  private async post(id: string, body: string): Promise<PostResult> {
    const result = await postWebhook(this.hook, id, body, this.stopped.signal);
    const { delivered, detail } = (this.lastAttempt = result.attempt);
    if (!delivered) this.log.warn({ webhook: this.hook.name, detail }, "cannot deliver a message");
    return result;
  }

  private async wait(ms: number): Promise<void> {
    this.waiting = new AbortController();
    await sleep(Math.min(ms, RETRY.longestMs), null, { signal: this.waiting.signal }).catch(() => {});
  }

  private remove(delivery: Delivery | undefined): void {
    if (this.pending[0] === delivery) this.pending.shift();
  }

  private drop(delivery: Delivery | undefined, reason: string): void {
    this.remove(delivery);
    this.log.error({ webhook: this.hook.name, messageId: delivery?.messageId, reason }, "gave up on a message");
  }
}
